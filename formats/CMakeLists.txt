file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(eintrain PRIVATE ${sources})
eintrain_vectorise(dictionary.cpp)
