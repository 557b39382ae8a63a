# Each NAME_test.c is a cmocka program. `npm test` builds them, as the target `unit-tests`.
# It also builds each NAME_driver.c, a program that a JavaScript test runs.
pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
# cmocka has no static library.
if(NOT CMOCKA_FOUND OR LTR_STATIC)
  return()
endif()

add_custom_target(unit-tests)
add_custom_target(drivers)
file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test-support OBJECT EXCLUDE_FROM_ALL ${support})
target_link_libraries(test-support PUBLIC supervisor PkgConfig::CMOCKA)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.c *_driver.c)
foreach(source ${sources})
  string(REGEX REPLACE "\\.c$" "" name ${source})
  string(REPLACE "/" "-" name ${name})
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE test-support)
  if(source MATCHES "^supervisor/clients/")
    target_link_libraries(${name} PRIVATE ltrctl-core)
  endif()
  add_dependencies(unit-tests ${name})
  if(name MATCHES "_test$")
    add_test(NAME ${name} COMMAND ${name})
  else()
    add_dependencies(drivers ${name})
  endif()
endforeach()

add_library(fault-shim MODULE faults/shim.c)
target_link_libraries(fault-shim PRIVATE strict ${CMAKE_DL_LIBS})
set_target_properties(fault-shim PROPERTIES PREFIX "")
add_dependencies(fault-shim faults-reader_driver)

add_subdirectory(fuzz)
