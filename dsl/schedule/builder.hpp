// Collects operations into the stages of a program, and gives temporaries their memory.
#pragma once

#include "operation.hpp"

#include <span>

namespace eintrain::detail {

/// An operation as `explain` reports it.
struct Record {
    Operation operation;
    Kernel kernel;
    double flops;
    Size chunk;
};

/// First-fit places in one buffer.
class Arena {
public:
    Size take(Size bytes);
    void release(Size offset);
    Size peak() const { return peak_; }

private:
    std::vector<std::pair<Size, Size>> taken_; ///< begin and end, ascending
    Size peak_ = 0;
};

class Builder {
public:
    /// `records` may be null.
    explicit Builder(std::vector<Record>* records) : records_(records) {}

    /// A dense box with these indices, the fastest first.
    Box temporary(std::span<const int> indices, ScalarKind scalar, const Sizes& sizes);

    /// A box for one chunk of the first index, which is contiguous. It lasts until the stage is added.
    Box chunk_temporary(std::span<const int> indices, ScalarKind scalar, const Sizes& sizes, Size chunk);

    /// Frees a temporary's memory for later ones. Other boxes are left alone.
    void release(const Box& box);

    /// Adds a stage of one operation, which is cut into tasks if it is large.
    void add(Operation operation, const Sizes& sizes);

    /// Adds a stage that runs all the operations on one chunk of `index` before the next chunk.
    /// Only the last one may sum over it.
    void add_chunked(std::vector<Operation> operations, const Sizes& sizes, int index, Size chunk);

    /// Adds a stage that writes zeros.
    void add_zeros(const Box& out, const Sizes& sizes);

    Program finish() &&;

private:
    Box labelled(Box temporary);
    void record(const Operation& operation, const Sizes& sizes, Kernel kernel, Size chunk);

    Program program_;
    Arena temporaries_;
    Arena chunk_temporaries_;
    int labels_ = 0;
    std::vector<Record>* records_;
};

} // namespace eintrain::detail
