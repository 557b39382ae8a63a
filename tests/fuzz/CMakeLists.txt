# Each NAME_fuzz.c is a libFuzzer target. `npm run fuzz` builds them with clang, as `fuzzers`.
option(LTR_FUZZ "Build for libFuzzer; it needs clang and LTR_SANITIZE" OFF)
if(LTR_FUZZ)
  target_compile_options(checked INTERFACE -fsanitize=fuzzer-no-link)
endif()

# Only these of the programs' sources, since the rest would take long to build.
file(GLOB rpc CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/supervisor/clients/rpc/*.c)
set(parts loop/peer.c project/shell.c project/word.c project/looked.c store/import.c store/record.c)
list(TRANSFORM parts PREPEND ${PROJECT_SOURCE_DIR}/supervisor/)
if(LTR_FUZZ)
  add_library(fuzzed STATIC EXCLUDE_FROM_ALL ${parts} ${rpc})
  target_link_libraries(fuzzed PUBLIC common PkgConfig::EVENT)
endif()

add_custom_target(fuzzers)
file(GLOB sources CONFIGURE_DEPENDS *_fuzz.c)
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE $<IF:$<BOOL:${LTR_FUZZ}>,fuzzed,common>)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers ${name})
endforeach()
