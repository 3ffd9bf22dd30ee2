# fuzz_NAME.c (see fuzz.h) and its optional seeds/NAME/ give the test property.NAME, or with
# CLASSD_FUZZ the test fuzz.NAME. To search for longer, run fuzz.NAME once and then, in the build
# folder's tests/fuzz: ./fuzz_NAME corpus/NAME -max_total_time=600
set(CLASSD_FUZZ_RUNS 20000 CACHE STRING "Inputs that each fuzz test tries")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(fuzz_support STATIC fuzz.c)
target_link_libraries(fuzz_support PUBLIC test_support)
add_library(property_main OBJECT property.c)
target_link_libraries(property_main PUBLIC fuzz_support)

file(GLOB files CONFIGURE_DEPENDS fuzz_*.c)
foreach(file ${files})
  get_filename_component(name ${file} NAME_WE)
  string(REGEX REPLACE "^fuzz_" "" name ${name})
  set(seeds ${CMAKE_CURRENT_SOURCE_DIR}/seeds/${name})
  if(NOT EXISTS ${seeds})
    set(seeds "")
  endif()

  add_library(entry_${name} OBJECT ${file})
  target_link_libraries(entry_${name} PUBLIC fuzz_support)
  add_executable(property_${name})
  target_link_libraries(property_${name} PRIVATE entry_${name} property_main)
  if(NOT CLASSD_FUZZ)
    add_test(NAME property.${name} COMMAND property_${name} ${seeds})
    set_tests_properties(property.${name} PROPERTIES TIMEOUT 600 COST 1)
    continue()
  endif()

  add_executable(fuzz_${name})
  target_link_libraries(fuzz_${name} PRIVATE entry_${name})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  # libFuzzer adds to its corpus, so each run starts from a new one.
  add_test(NAME corpus.${name} COMMAND property_${name} --write-corpus corpus/${name})
  add_test(NAME fuzz.${name} COMMAND fuzz_${name} -seed=1 -runs=${CLASSD_FUZZ_RUNS} -max_len=4096
                                     -timeout=30 -verbosity=0 corpus/${name} ${seeds})
  set_tests_properties(corpus.${name} PROPERTIES FIXTURES_SETUP corpus_${name})
  set_tests_properties(fuzz.${name} PROPERTIES FIXTURES_REQUIRED corpus_${name})
endforeach()
