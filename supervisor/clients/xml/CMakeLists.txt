pkg_check_modules(XML REQUIRED IMPORTED_TARGET libxml-2.0)
add_executable(ltr-xml main.c element.c junit.c report.c trx.c)
target_link_libraries(ltr-xml PRIVATE common PkgConfig::XML)
set_target_properties(ltr-xml PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${LIBEXEC})

if(LTR_STATIC AND "icuuc" IN_LIST XML_LIBRARIES)
  target_sources(ltr-xml PRIVATE no_icu_data.c)
  target_link_libraries(PkgConfig::XML INTERFACE stdc++)
endif()
