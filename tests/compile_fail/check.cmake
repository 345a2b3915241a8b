# Compiles each program of this folder. One that starts with "// error: MESSAGE" must fail, with MESSAGE
# as its first error, in under 30 lines, which hold the TEXT of a "// shows: TEXT" too. Others must compile.
#
#   cmake -DCOMPILER=g++ "-DFLAGS=-Iinclude;…" -DSCRATCH=folder -P check.cmake
cmake_minimum_required(VERSION 3.21)

set(ENV{LC_ALL} C)
set(compile ${COMPILER} -std=c++20 ${FLAGS})

# Both compilers look for HEADER.gch when they are given -include HEADER.
file(COPY ${CMAKE_CURRENT_LIST_DIR}/prelude.hpp DESTINATION ${SCRATCH})
execute_process(COMMAND ${compile} -x c++-header ${SCRATCH}/prelude.hpp -o ${SCRATCH}/prelude.hpp.gch
                COMMAND_ERROR_IS_FATAL ANY)

file(GLOB programs ${CMAKE_CURRENT_LIST_DIR}/*.cpp)
foreach(program IN LISTS programs)
    file(READ ${program} source)
    string(REGEX MATCH "^// error: ([^\n]+)(\n// shows: ([^\n]+))?" must_fail "${source}")
    set(expected "${CMAKE_MATCH_1}")
    set(shown "${CMAKE_MATCH_3}")

    execute_process(COMMAND ${compile} -fsyntax-only -include ${SCRATCH}/prelude.hpp ${program}
                    RESULT_VARIABLE failed OUTPUT_VARIABLE output ERROR_VARIABLE output)
    # The prelude adds one step to the chain of includes that a user would see.
    string(REGEX REPLACE "[^\n]* from [^\n]*prelude.hpp:[0-9]+[,:]\n" "" output "${output}")
    string(REGEX MATCH "error: [^\n]*" first_error "${output}")
    string(FIND "${first_error}" "${expected}" expected_at)
    string(FIND "${output}" "${shown}" shown_at)
    string(REGEX REPLACE "[^\n]" "" newlines "${output}")
    string(LENGTH "${newlines}" lines)

    if(NOT must_fail)
        if(failed)
            message(SEND_ERROR "${program} does not compile:\n${output}")
        endif()
    elseif(NOT failed)
        message(SEND_ERROR "${program} compiles")
    elseif(expected_at LESS 0)
        message(SEND_ERROR "${program}: the first error is not \"${expected}\":\n${output}")
    elseif(shown_at LESS 0)
        message(SEND_ERROR "${program}: the output lacks \"${shown}\":\n${output}")
    elseif(lines GREATER_EQUAL 30)
        message(SEND_ERROR "${program}: the output has ${lines} lines:\n${output}")
    endif()
endforeach()
file(REMOVE ${SCRATCH}/prelude.hpp.gch)
