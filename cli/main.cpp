// The arguments of the command line.
#include "commands/commands.hpp"
#include "commands/output.hpp"
#include "commands/words.hpp"

#include <CLI/CLI.hpp>

#include <charconv>
#include <csignal>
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

/// An option that may be repeated, with one word each time.
CLI::Option* add_list(CLI::App& command, const std::string& flag, Words& words, const std::string& type,
                      const std::string& help) {
    return command.add_option(flag, words, help)->allow_extra_args(false)->type_name(type);
}

void add_numbers(CLI::App& command, const std::string& flag, std::vector<double>& numbers,
                 const std::string& type, const std::string& help) {
    const auto read = [&numbers, flag](const Words& words) {
        std::ranges::transform(words, std::back_inserter(numbers),
                               [&](const std::string& word) { return parse_number(word, flag); });
    };
    command.add_option_function<Words>(flag, read, help)->allow_extra_args(false)->type_name(type);
}

void add_model(CLI::App& command, std::string& path) {
    command.add_option("MODEL", path, "A model file")->required();
}

void add_result(CLI::App& command, std::string& path) {
    command.add_option("-o,--output", path, "The model file to write")->required()->type_name("MODEL");
}

/// A command that runs once its arguments have been read.
template <class Command>
std::pair<CLI::App&, Command&> add_command(CLI::App& app, const std::string& name, const std::string& help,
                                           const std::string& example) {
    const auto arguments = std::make_shared<Command>();
    CLI::App& command =
        *app.add_subcommand(name, help)->footer(fmt::format("Example: eintrain {} {}", name, example));
    command.callback([arguments] { arguments->run(); });
    return {command, *arguments};
}

void add_fit(CLI::App& app) {
    const auto [command, fit] = add_command<FitCommand>(
        app, "fit", "Fit a model to a table",
        "runs.csv -o model.json --target drag\nCOL is a name, a number from 1, or a range FIRST..LAST.");
    command.add_option("TABLE", fit.table, "CSV or .npy; - for standard input")->required();
    add_result(command, fit.model);
    add_list(command, "--target", fit.targets, "COL",
             "A column to fit; by default the last that has no other role");
    add_list(command, "--input", fit.inputs, "COL",
             "An input; by default all columns that have no other role");
    add_list(command, "--ignore", fit.ignored, "COL", "A column to leave out");
    command.add_option("--weight", fit.weight, "The column of least-squares weights")->type_name("COL");
    add_list(command, "--law", fit.laws, "[COL=]LAW",
             fmt::format("{}; by default on the data's range", law_forms));
    add_choice(command, "--method", fit.options.method, Method::ssals,
               "By default auto, which needs no other option");
    command.add_flag("--as-published", fit.options.as_published,
                     "Run the method as its paper has it, not tuned");
    add_count(command, "--sweeps", fit.options.sweeps, "With --as-published: exactly so many sweeps");
    add_choice(command, "--dictionary", fit.options.dictionary, Dictionary::Family::fourier,
               "By default the law's orthonormal polynomials");
    add_count(command, "--degree", fit.options.degree,
              "Each input gets N + 1 functions; under auto, at most");
    add_count(command, "--rank", fit.options.rank,
              "The rank; for block methods ρ; for auto, salsa and ssals the largest");
    command
        .add_option("--start", fit.start, "An earlier model to go on from; the table must have its rows too")
        ->type_name("MODEL");
    add_count(command, "--seed", fit.options.fit.seed, "The same seed gives the same model");
    add_count(command, "--threads", fit.threads, "By default all cores; the model does not depend on it");
    fit.threads = std::clamp(std::thread::hardware_concurrency(), 1U, 1024U);
    command.add_option("--time-limit", fit.options.fit.stop.seconds, "Keep the best model after this time")
        ->type_name("SECONDS");
}

void add_predict(CLI::App& app) {
    const auto [command, predict] =
        add_command<PredictCommand>(app, "predict", "Print a model's values at a table's rows, as CSV",
                                    "model.json new.csv --interval > predicted.csv");
    add_model(command, predict.model);
    command.add_option("TABLE", predict.table, "CSV or .npy with the inputs; - for standard input")
        ->required();
    command.add_flag("--interval", predict.interval, "Add the ends of 90% intervals");
    command.add_flag("--gradient", predict.gradient, "Add the derivative in each input");
}

void add_stats(CLI::App& app) {
    const auto [command, stats] =
        add_command<StatsCommand>(app, "stats", "Print a model's error, moments and Sobol indices",
                                  "model.json --json --pairs --quantile 0.95");
    add_model(command, stats.model);
    command.add_flag("--json", stats.json, "Print JSON");
    command.add_flag("--pairs", stats.pairs, "Add the Sobol index of each pair of inputs");
    add_numbers(command, "--quantile", stats.quantiles, "P",
                "Add the level that is not passed with this probability");
    add_numbers(command, "--exceed", stats.levels, "LEVEL",
                "Add the probability of a value above this level");
    add_count(command, "--draws", stats.draws.count, "The random points for these two; by default 200000");
    add_count(command, "--seed", stats.draws.seed, "Their seed");
}

void add_reduce(CLI::App& app) {
    const auto [command, reduce] =
        add_command<ReduceCommand>(app, "reduce", "Hold some inputs of a model, or average over them",
                                   "model.json -o slice.json --fix mach=0.8 --keep angle");
    add_model(command, reduce.model);
    add_result(command, reduce.result);
    add_list(command, "--fix", reduce.fixed, "INPUT=VALUE", "Condition on this value");
    add_list(command, "--keep", reduce.kept, "INPUT",
             "Average over the inputs that are neither kept nor fixed");
}

void add_sample(CLI::App& app) {
    const auto [command, sample] = add_command<SampleCommand>(
        app, "sample", "Print the points to simulate next, with their weights, as CSV",
        "model.json -n 50 > next.csv\n         eintrain sample --inputs 4 --law normal:0:1 --degree 3 -n "
        "200");
    command.add_option("MODEL", sample.model, "A model file, whose optimal density is drawn from");
    add_count(command, "-n,--count", sample.draws.count, "How many points; by default 100");
    add_count(command, "--degree", sample.degree, "Draw for the polynomials of this total degree");
    add_count(command, "--inputs", sample.inputs,
              "Without a model: how many inputs, if not one for each --law");
    add_list(command, "--law", sample.laws, "[NAME=]LAW",
             fmt::format("{}; by default uniform:-1:1", law_forms));
    add_count(command, "--seed", sample.draws.seed,
              "The same seed gives the same points, so change it for more");
}

void add_export(CLI::App& app) {
    const auto [command, code] = add_command<ExportCommand>(app, "export", "Write a model as one C function",
                                                            "model.json -o drag.c --name drag");
    add_model(command, code.model);
    command.add_option("-o,--output", code.file, "The file to write; by default standard output")
        ->type_name("FILE");
    command.add_option("--name", code.function, "The function's name; by default eintrain_model");
}

void add_report(CLI::App& app) {
    const auto [command, report] = add_command<ReportCommand>(app, "report", "Write one web page on a model",
                                                              "model.json -o model.html");
    add_model(command, report.model);
    command.add_option("-o,--output", report.page, "The page to write")->required()->type_name("FILE");
}

int run(int count, char** arguments) {
    CLI::App app("Tensor-train surrogates from tables of samples", "eintrain");
    app.require_subcommand(0, 1);
    app.set_version_flag("--version", EINTRAIN_VERSION);
    for (const auto add : {add_fit, add_predict, add_stats, add_reduce, add_sample, add_export, add_report}) {
        add(app);
    }
    app.footer("Example: eintrain fit runs.csv -o model.json && eintrain stats model.json");
    try {
        app.parse(count, arguments);
        if (app.get_subcommands().empty()) {
            throw CLI::RequiredError("A command, as --help lists them,");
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

} // namespace eintrain::cli

int main(int count, char** arguments) {
    // A closed pipe or a file past its limit is then an error like any other.
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
    try {
        return eintrain::cli::run(count, arguments);
    } catch (const std::bad_alloc&) {
        eintrain::cli::write_note("out of memory");
    } catch (const std::exception& error) {
        eintrain::cli::write_note(error.what());
    }
    return 1;
}
