target_sources(eintrain PRIVATE
    formats/block_sparse.cpp
    formats/dense.cpp
    formats/dictionary.cpp
    formats/law.cpp
    formats/operator_train.cpp
    formats/picture.cpp
    formats/polynomial_spaces.cpp
    formats/weighted.cpp
    formats/weights.cpp
    grow_support.cpp
    krylov.cpp
    lasso/active_set.cpp
    lasso/folds.cpp
    lasso/lasso.cpp
    least_squares.cpp
    local_regression.cpp
    methods/adaptive.cpp
    methods/als.cpp
    methods/block.cpp
    methods/full_space.cpp
    methods/operators.cpp
    methods/sparse.cpp
    model/file.cpp
    model/fit.cpp
    model/model.cpp
    operator_problems.cpp
    regression.cpp
    salsa_update.cpp
    samples.cpp
    stopping.cpp)

# Recurrences and the active set are plain loops, which GCC vectorises from -O3 on.
set_source_files_properties(formats/dictionary.cpp lasso/active_set.cpp lasso/folds.cpp
                            TARGET_DIRECTORY eintrain PROPERTIES COMPILE_OPTIONS
                            $<$<NOT:$<CONFIG:Debug>>:-O3>)
