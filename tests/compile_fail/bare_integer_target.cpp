// error: eintrain: a bare integer is not an index
#include "prelude.hpp"

void formula(Vector& y, int row) {
    y(row) = 1.0;
}
