// The command line: its arguments, and what it prints.
#include "commands.hpp"

#include <eintrain/dsl/settings.hpp>

#include <CLI/CLI.hpp>

#include <charconv>
#include <thread>

namespace eintrain::cli {
namespace {

/// An option whose values are the names of an enumeration, up to `last`.
template <class Enum, class Variable>
void add_choice(CLI::App& command, const std::string& flag, Variable& variable, Enum last,
                const std::string& help) {
    std::vector<std::string> names;
    for (int value = 0; value <= static_cast<int>(last); ++value) {
        names.emplace_back(name(static_cast<Enum>(value)));
    }
    const auto choose = [&variable, names](const std::string& word) {
        variable = static_cast<Enum>(std::ranges::find(names, word) - names.begin());
    };
    command.add_option_function<std::string>(flag, choose, help)->check(CLI::IsMember(names));
}

/// CLI11 would read "-1" as a huge count, and "010" as 8.
template <class Variable>
void add_count(CLI::App& command, const std::string& flag, Variable& variable, const std::string& help) {
    const auto read = [&variable, flag](const std::string& word) {
        std::uint64_t count = 0;
        const auto [stop, error] = std::from_chars(word.data(), word.data() + word.size(), count);
        if (error != std::errc{} || stop != word.data() + word.size()) {
            detail::fail("{} needs a whole number of 0 or more, not \"{}\"", flag, word);
        }
        variable = count;
    };
    command.add_option_function<std::string>(flag, read, help)->type_name("N");
}

void add_fit(CLI::App& app, FitCommand& fit, std::size_t& threads) {
    CLI::App& command = *app.add_subcommand("fit", "Fit a model to a table");
    command.footer("COL is a name, or a number from 1.\nExample: eintrain fit runs.csv -o model.json "
                   "--target drag --law uniform:-1:1");
    command.add_option("TABLE", fit.table, "CSV or .npy; - for standard input")->required();
    command.add_option("-o,--output", fit.model, "The model file to write")->required()->type_name("MODEL");
    command
        .add_option("--target", fit.targets, "A column to fit; by default the last that is not the weight")
        ->allow_extra_args(false)
        ->type_name("COL");
    command.add_option("--weight", fit.weight, "The column of least-squares weights")->type_name("COL");
    command.add_option("--ignore", fit.ignored, "A column to leave out")
        ->allow_extra_args(false)
        ->type_name("COL");
    command
        .add_option("--law", fit.laws,
                    "uniform:LO:HI, normal:MEAN:SD, beta:A:B:LO:HI or gamma:SHAPE:SCALE; by default uniform "
                    "on the data's range")
        ->allow_extra_args(false)
        ->type_name("[COL=]LAW");
    add_choice(command, "--method", fit.options.method, Method::ssals, "By default als");
    add_choice(command, "--dictionary", fit.options.dictionary, Dictionary::Family::fourier,
               "By default the law's orthonormal polynomials");
    add_count(command, "--degree", fit.options.degree, "Each input gets N + 1 functions");
    add_count(command, "--rank", fit.options.rank,
              "The rank; for block methods ρ; for salsa and ssals the largest rank");
    add_count(command, "--seed", fit.options.fit.seed, "The same seed gives the same model");
    add_count(command, "--threads", threads, "By default all cores; the model does not depend on it");
    command.add_option("--time-limit", fit.options.fit.stop.seconds, "Keep the best model after this time")
        ->type_name("SECONDS");
    command.callback([&] {
        set_threads(threads);
        fit.run();
    });
}

int run(int count, char** arguments) {
    CLI::App app("Tensor-train surrogates from tables of samples", "eintrain");
    app.require_subcommand(0, 1);
    app.set_version_flag("--version", EINTRAIN_VERSION);
    FitCommand fit;
    std::size_t threads = std::clamp(std::thread::hardware_concurrency(), 1U, 1024U);
    add_fit(app, fit, threads);

    PredictCommand predict;
    CLI::App& predicting = *app.add_subcommand("predict", "Print a model's values at a table's rows, as CSV");
    predicting.footer("Example: eintrain predict model.json new.csv > predicted.csv");
    predicting.add_option("MODEL", predict.model, "A model file")->required();
    predicting.add_option("TABLE", predict.table, "CSV or .npy with the inputs; - for standard input")
        ->required();
    predicting.callback([&] { predict.run(); });

    StatsCommand stats;
    CLI::App& describing = *app.add_subcommand("stats", "Describe a model");
    describing.footer("Example: eintrain stats model.json --json");
    describing.add_option("MODEL", stats.model, "A model file")->required();
    describing.add_flag("--json", stats.json, "Print JSON");
    describing.callback([&] { stats.run(); });

    try {
        app.parse(count, arguments);
        if (app.get_subcommands().empty()) {
            throw CLI::RequiredError("A command (fit, predict or stats)");
        }
    } catch (const CLI::Success& request) {
        return app.exit(request);
    } catch (const CLI::ParseError& error) {
        // An unknown flag is the cause even where it also leaves something missing.
        const std::vector<std::string> unknown = app.remaining(true);
        write_note(unknown.empty() ? error.what()
                                   : fmt::format("unknown argument {}; see --help", unknown.front()));
        return 2;
    }
    return 0;
}

} // namespace

void write_output(std::string_view text) {
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
        detail::fail("cannot write to standard output: {}", std::generic_category().message(errno));
    }
}

void write_note(std::string text) {
    std::ranges::replace_if(
        text, [](unsigned char c) { return c < ' '; }, ' ');
    std::fputs(("eintrain: " + text + "\n").c_str(), stderr);
}

std::string output_name(const Model& model, std::size_t position) {
    const std::string& name = model.outputs[position].name;
    return !name.empty() ? name : (model.outputs.size() == 1 ? "y" : fmt::format("y{}", position + 1));
}

} // namespace eintrain::cli

int main(int count, char** arguments) {
    try {
        return eintrain::cli::run(count, arguments);
    } catch (const std::bad_alloc&) {
        eintrain::cli::write_note("out of memory");
    } catch (const std::exception& error) {
        eintrain::cli::write_note(error.what());
    }
    return 1;
}
