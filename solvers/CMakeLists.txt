file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
target_sources(eintrain PRIVATE ${sources})
eintrain_vectorise(sweep/updates/lasso_active_set.cpp sweep/updates/lasso_folds.cpp)
