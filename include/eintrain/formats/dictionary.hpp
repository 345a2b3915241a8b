// The functions of one input that a mode stands for (paper B, Def. 2.14).
#pragma once

#include <eintrain/formats/borrowed.hpp>
#include <eintrain/formats/law.hpp>

#include <functional>

namespace eintrain {

/// All but the monomials and a user's functions are orthonormal under their law, and start with 1.
class Dictionary {
public:
    /// What the factories make.
    enum class Family : unsigned char {
        monomial,
        legendre,
        chebyshev,
        hermite,
        laguerre,
        jacobi,
        fourier,
        custom
    };

    /// Writes the value of each function at x.
    using Functions = std::function<void(double x, std::span<double> values)>;

    /// The most functions that a dictionary can have.
    static constexpr std::size_t max_size = 1024;

    /// Powers of x / scale. Inputs are never shifted, so that homogeneous polynomials stay homogeneous.
    static Dictionary monomial(std::size_t size, double scale = 1);

    /// For the uniform law, the arcsine law and the normal law.
    static Dictionary legendre(std::size_t size, double low = -1, double high = 1);
    static Dictionary chebyshev(std::size_t size, double low = -1, double high = 1);
    static Dictionary hermite(std::size_t size, double mean = 0, double deviation = 1);

    /// For the weight x^alpha exp(−x / scale).
    static Dictionary laguerre(std::size_t size, double alpha = 0, double scale = 1);

    /// For the weight (high − x)^alpha (x − low)^beta.
    static Dictionary jacobi(std::size_t size, double alpha, double beta, double low = -1, double high = 1);

    /// 1, √2 cos πt, √2 sin πt, √2 cos 2πt, …, where t runs from −1 to 1.
    static Dictionary fourier(std::size_t size, double low = -1, double high = 1);

    /// A user's functions, and optionally their derivatives.
    static Dictionary custom(std::size_t size, Functions values, Functions derivatives = {},
                             Law law = Law::uniform());

    /// The polynomials that are orthonormal under a law. They are polynomials in its standard variable.
    static Dictionary orthonormal(std::size_t size, const Law& law);

    /// The member of a family that suits inputs with this law. Throws if there is none.
    static Dictionary of(Family family, std::size_t size, const Law& law);

    /// The same functions, held at their last value where the standard variable passes ±reach, which is 1 or
    /// more. A polynomial of high degree would otherwise explode just outside a bounded law.
    Dictionary held_beyond(double reach) const;
    double reach() const { return reach_; }

    Family family() const { return family_; }
    std::size_t size() const { return size_; }

    /// The law of orthonormality. For monomials it is uniform on [−scale, scale].
    const Law& law() const& { return law_; }
    Law law() const&& { return law(); }

    /// Of a family of polynomials. For monomials, the term before the last is left out.
    const Recurrence& recurrence() const& { return recurrence_; }
    Recurrence recurrence() const&& { return recurrence(); }

    /// Ξ(e, n): function e at point n (paper B, Eq. 15).
    Tensor<double, 2> operator()(VectorView points) const;

    /// The same into `values`, which is row-major and has room for `size()` rows.
    void evaluate(VectorView points, std::span<double> values) const;

    /// The first derivatives, laid out like the values.
    Tensor<double, 2> derivatives(VectorView points) const;

    /// A rule for products of two of these functions under a law. It is exact for polynomials in the
    /// law's own variable.
    Quadrature quadrature(const Law& law) const;

    /// G(e, f): the mean of function e times function f under a law.
    Tensor<double, 2> gram(const Law& law) const;

private:
    Dictionary(Family family, std::size_t size, Law law);

    Family family_;
    std::size_t size_;
    Law law_;
    double reach_ = std::numeric_limits<double>::infinity();
    Recurrence recurrence_;
    Functions values_;
    Functions derivatives_;
};

/// The matrix (new function, old function) that best restates one dictionary in another, under a law.
Tensor<double, 2> change_of_basis(const Dictionary& from, const Dictionary& to, const Law& law);

/// "monomial", "legendre", …
std::string_view name(Dictionary::Family family);

} // namespace eintrain
