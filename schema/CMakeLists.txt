file(GLOB generator_sources CONFIGURE_DEPENDS generator/*.c)
add_executable(generate-schema ${generator_sources})
target_link_libraries(generate-schema PRIVATE strict PkgConfig::GLIB)

set(declarations clients.schema results.schema workers.schema inputs.schema coverage.schema
  recordings.schema replay.schema reports.schema verify.schema debug.schema editors.schema store.schema)
set(outputs ${GENERATED}/schema.h ${GENERATED}/schema.c ${GENERATED}/schema.ts ${GENERATED}/schema.md)
file(MAKE_DIRECTORY ${GENERATED})
add_custom_command(OUTPUT ${outputs}
  COMMAND generate-schema ${GENERATED} ${declarations}
  DEPENDS generate-schema ${declarations}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})

add_library(schema OBJECT ${outputs})
target_include_directories(schema SYSTEM PUBLIC ${GENERATED})
target_link_libraries(schema PUBLIC checked PkgConfig::GLIB)

# `npm test` fails while the committed page is out of date.
add_custom_target(docs
  COMMAND ${CMAKE_COMMAND} -E copy ${GENERATED}/schema.md ${PROJECT_SOURCE_DIR}/docs/messages.md
  DEPENDS schema)
