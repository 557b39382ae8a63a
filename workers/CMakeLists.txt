file(GLOB addon_sources CONFIGURE_DEPENDS native/*.c)
add_library(addon MODULE ${addon_sources})
target_include_directories(addon SYSTEM PRIVATE ${NODE_MODULES}/node-api-headers/include)
target_link_libraries(addon PRIVATE strict ${CMAKE_DL_LIBS} Threads::Threads)
set_target_properties(addon PROPERTIES PREFIX "" SUFFIX .node C_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${LIBEXEC})

# A folder with a main.ts is a runner, and becomes one file.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.ts)
file(GLOB entries CONFIGURE_DEPENDS */main.ts)
foreach(entry ${entries})
  get_filename_component(folder ${entry} DIRECTORY)
  get_filename_component(runner ${folder} NAME)
  add_custom_command(OUTPUT ${LIBEXEC}/${runner}.cjs
    COMMAND ${NODE_MODULES}/.bin/esbuild ${entry} --bundle --platform=node --target=node20
      --log-level=warning "--alias:#schema=${GENERATED}/schema.ts"
      --inject:${CMAKE_CURRENT_SOURCE_DIR}/runtime/globals.ts --outfile=${LIBEXEC}/${runner}.cjs
    DEPENDS ${sources} schema ${GENERATED}/schema.ts
    VERBATIM)
  add_custom_target(${runner}-adapter ALL DEPENDS ${LIBEXEC}/${runner}.cjs)
endforeach()

file(GLOB plugin_sources CONFIGURE_DEPENDS pytest/livetest_pytest/*.py)
foreach(source ${plugin_sources})
  get_filename_component(name ${source} NAME)
  configure_file(${source} ${LIBEXEC}/livetest_pytest/${name} COPYONLY)
endforeach()
