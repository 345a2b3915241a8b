file(GLOB sources CONFIGURE_DEPENDS *.cpp automatic/*.cpp formats/*.cpp gram/*.cpp lasso/*.cpp methods/*.cpp model/*.cpp)
target_sources(eintrain PRIVATE ${sources})

# These have elementwise loops, which GCC vectorises from -O3 on.
set_source_files_properties(formats/dictionary.cpp lasso/active_set.cpp lasso/folds.cpp
                            TARGET_DIRECTORY eintrain PROPERTIES COMPILE_OPTIONS
                            $<$<NOT:$<CONFIG:Debug>>:-O3>)
