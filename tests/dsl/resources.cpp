// What an assignment may use: allocations, the memory limit, and threads.
#include "loops.hpp"

#include <eintrain/solvers/surrogate/model/model.hpp>

#include <cstdlib>
#include <new>
#include <thread>

using namespace eintrain;
using namespace eintrain::indices;
using namespace testing;

namespace {

thread_local std::size_t allocations = 0;

template <class Work>
std::size_t allocations_of(const Work& work) {
    const std::size_t before = allocations;
    work();
    return allocations - before;
}

/// Puts the settings back when a test ends, however it does.
struct Settings {
    std::size_t thread_count = threads();
    std::size_t limit = memory_limit();

    ~Settings() {
        set_threads(thread_count);
        set_memory_limit(limit);
    }
};

} // namespace

// Every form of one family is replaced, so that a sanitizer sees only malloc and free. Arrays keep their
// own pair of operators. They stay out of line, or g++ warns of free on a pointer from new.
// NOLINTBEGIN(*-no-malloc, *-owning-memory)
[[gnu::noinline]] void* operator new(std::size_t bytes, std::align_val_t alignment,
                                     const std::nothrow_t& /*tag*/) noexcept {
    ++allocations;
    void* block = nullptr;
    return posix_memalign(&block, std::max(static_cast<std::size_t>(alignment), sizeof(void*)),
                          std::max<std::size_t>(bytes, 1)) == 0
               ? block
               : nullptr;
}
[[gnu::noinline]] void* operator new(std::size_t bytes, std::align_val_t alignment) {
    void* block = operator new(bytes, alignment, std::nothrow);
    return block != nullptr ? block : throw std::bad_alloc();
}
[[gnu::noinline]] void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
    ++allocations;
    return std::malloc(std::max<std::size_t>(bytes, 1));
}
[[gnu::noinline]] void* operator new(std::size_t bytes) {
    void* block = operator new(bytes, std::nothrow);
    return block != nullptr ? block : throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* block) noexcept {
    std::free(block);
}
[[gnu::noinline]] void operator delete(void* block, std::size_t /*bytes*/) noexcept {
    std::free(block);
}
[[gnu::noinline]] void operator delete(void* block, std::align_val_t /*alignment*/) noexcept {
    std::free(block);
}
[[gnu::noinline]] void operator delete(void* block, std::size_t /*bytes*/,
                                       std::align_val_t /*alignment*/) noexcept {
    std::free(block);
}
// NOLINTEND(*-no-malloc, *-owning-memory)

TEST_CASE("a model allocates nothing at one point") {
    const std::vector<Tensor<double, 3>> cores{Tensor<double, 3>({1, 9, 30}, 0.1),
                                               Tensor<double, 3>({30, 9, 20}, 0.1),
                                               Tensor<double, 3>({20, 9, 1}, 0.1)};
    const Model model{
        {3, {"", Law::uniform()}}, {{{2, 0, 1}, {3, Dictionary::legendre(9)}, {cores}}}, {{"", 0, {1.0}}}};
    const std::array point{0.3, -0.2, 0.9};
    const double expected = model.predict(Points(point.data(), {1, 3})).data()[0];
    double value = model(point);
    CHECK(allocations_of([&] { value = model(point); }) == 0);
    CHECK(std::abs(value - expected) < 1e-12);
}

TEST_CASE("a plan allocates nothing after its first run, and reads the present entries") {
    const int size = GENERATE(2, 30, 110);
    CAPTURE(size);
    std::mt19937_64 engine(1);
    Matrix A = random_tensor(engine, size, size);
    const Matrix B = random_tensor(engine, size, size), C = random_tensor(engine, size, size + 1);
    Matrix D;
    auto chain = plan(D(i, l), A(i, j) * B(j, k) * C(k, l));
    auto in_place = plan(A(i, j), tanh(A(i, k) * B(k, j)));
    CHECK(allocations_of([&] { chain.run(); }) > 0);
    in_place.run();
    CHECK(allocations_of([&] { in_place.run(); }) == 0);
    CHECK(allocations_of([&] { chain.run(); }) == 0);
    CHECK(distance(D, matrix_product(matrix_product(A, B), C)) < 1e-10);
    A = random_tensor(engine, size + 7, size);
    chain.run();
    CHECK(distance(D, matrix_product(matrix_product(A, B), C)) < 1e-10);
}

TEST_CASE_METHOD(Settings,
                 "past the memory limit, an assignment that slices cannot help throws before it writes") {
    const Matrix A({300, 300}, 1), start({300, 300}, 7);
    Matrix D = start, empty;
    const auto chain = [&](Matrix& target) {
        target(i, l) = start(i, l) + sqrt(A(j, k) * A(k, m) * start(m, j));
    };
    if (GENERATE(false, true)) {
        chain(D); // a remembered plan obeys a new limit too
        D = start;
    }
    set_memory_limit(1000);
    CHECK_THROWS_WITH(chain(D), says("memory limit"));
    CHECK(distance(D, start) == 0);
    CHECK_THROWS_WITH(chain(empty), says("memory limit"));
    CHECK(empty.size() == 0);
    CHECK_THROWS_WITH(einsum("ab,cd->abcd", A, A), says("memory limit"));
    D(i, j) = A(i, k) * start(k, j);
    CHECK(distance(D, Matrix({300, 300}, 2100)) == 0);
}

TEST_CASE_METHOD(Settings, "results do not depend on the number of threads") {
    std::mt19937_64 engine(2);
    const Matrix L = random_tensor(engine, 7, 40001), E = random_tensor(engine, 5, 40001);
    const Matrix A = random_tensor(engine, 401, 397), B = random_tensor(engine, 397, 403);
    const Tensor<double, 3> core = random_tensor(engine, 7, 5, 9);
    const Tensor<double, 4> S = random_tensor(engine, 19, 19, 19, 19);
    const auto work = [&] {
        Matrix next, product, square;
        Tensor<double, 4> gram, scattered;
        next(r, n) = L(l, n) * E(e, n) * core(l, e, r);
        gram(l, e, a, b) = L(l, n) * E(e, n) * L(a, n) * E(b, n);
        product(i, j) = A(i, k) * B(k, j);
        square(i, j) = A(i, k) * A(j, k);
        scattered(a, b, c, d) = S(a, e, b, f) * S(d, f, c, e);
        std::vector<double> all{next(r, n) * next(r, n)};
        for (const auto part :
             {next.values(), gram.values(), product.values(), square.values(), scattered.values()}) {
            all.insert(all.end(), part.begin(), part.end());
        }
        return all;
    };
    set_threads(1);
    const auto expected = work();
    for (const std::size_t count : {2, 3}) {
        set_threads(count);
        CHECK((work() == expected));
    }
    std::vector<double> theirs;
    std::thread other([&] { theirs = work(); });
    const auto ours = work();
    other.join();
    CHECK((ours == expected));
    CHECK((theirs == expected));
    CHECK_THROWS_WITH(set_threads(0), says("threads"));
}
