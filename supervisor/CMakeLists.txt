add_subdirectory(clients/ltrctl)
add_subdirectory(clients/node)
add_subdirectory(clients/xml)

file(GLOB sources CONFIGURE_DEPENDS
  batch/*.c debug/*.c drafts/*.c explain/*.c loop/*.c plan/*.c pool/*.c project/*.c
  server/*.c service/*.c store/*.c watch/*.c)
add_library(supervisor STATIC ${sources})
target_link_libraries(supervisor PUBLIC common PkgConfig::EVENT Threads::Threads)

add_executable(ltr-supervisor main.c)
target_link_libraries(ltr-supervisor PRIVATE supervisor)
set_target_properties(ltr-supervisor PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${LIBEXEC})
