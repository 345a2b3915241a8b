// The indices a … z.
#pragma once

#include <eintrain/dsl/index.hpp>

// NOLINTBEGIN(readability-identifier-naming): a tag's name is what messages print.
namespace eintrain::tags {
struct a;
struct b;
struct c;
struct d;
struct e;
struct f;
struct g;
struct h;
struct i;
struct j;
struct k;
struct l;
struct m;
struct n;
struct o;
struct p;
struct q;
struct r;
struct s;
struct t;
struct u;
struct v;
struct w;
struct x;
struct y;
struct z;
} // namespace eintrain::tags
// NOLINTEND(readability-identifier-naming)

/// Import this namespace to write formulas.
namespace eintrain::indices {

using eintrain::at;

inline constexpr Index<tags::a> a;
inline constexpr Index<tags::b> b;
inline constexpr Index<tags::c> c;
inline constexpr Index<tags::d> d;
inline constexpr Index<tags::e> e;
inline constexpr Index<tags::f> f;
inline constexpr Index<tags::g> g;
inline constexpr Index<tags::h> h;
inline constexpr Index<tags::i> i;
inline constexpr Index<tags::j> j;
inline constexpr Index<tags::k> k;
inline constexpr Index<tags::l> l;
inline constexpr Index<tags::m> m;
inline constexpr Index<tags::n> n;
inline constexpr Index<tags::o> o;
inline constexpr Index<tags::p> p;
inline constexpr Index<tags::q> q;
inline constexpr Index<tags::r> r;
inline constexpr Index<tags::s> s;
inline constexpr Index<tags::t> t;
inline constexpr Index<tags::u> u;
inline constexpr Index<tags::v> v;
inline constexpr Index<tags::w> w;
inline constexpr Index<tags::x> x;
inline constexpr Index<tags::y> y;
inline constexpr Index<tags::z> z;

} // namespace eintrain::indices
