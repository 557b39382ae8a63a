file(GLOB sources CONFIGURE_DEPENDS *.c report/*.c shell/*.c verify/*.c timeline/*.c view/*.c ../dap/*.c ../lsp/*.c ../mcp/*.c ../rpc/*.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(ltrctl-core STATIC ${sources})
target_link_libraries(ltrctl-core PUBLIC common)

file(READ ${PROJECT_SOURCE_DIR}/package.json manifest)
string(REGEX MATCH "\"version\": \"([^\"]+)\"" _ "${manifest}")
set_source_files_properties(help.c cmd_manual.c ../lsp/handshake.c ../mcp/server.c PROPERTIES
  COMPILE_DEFINITIONS LTR_VERSION="${CMAKE_MATCH_1}")

add_executable(ltrctl main.c)
target_link_libraries(ltrctl PRIVATE ltrctl-core)
set_target_properties(ltrctl PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_custom_command(TARGET ltrctl POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink ltrctl ${PROJECT_BINARY_DIR}/bin/livetest)

configure_file(report/page.css ${LIBEXEC}/page.css COPYONLY)
configure_file(report/page.js ${LIBEXEC}/page.js COPYONLY)

# Keeps what `ltrctl ARGUMENT...` prints, as share/PATH.
function(share_output path)
  set(file ${PROJECT_BINARY_DIR}/share/${path})
  get_filename_component(folder ${file} DIRECTORY)
  add_custom_command(TARGET ltrctl POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}
    COMMAND ltrctl ${ARGN} > ${file})
endfunction()
foreach(name ltrctl livetest)
  share_output(bash-completion/completions/${name} completions bash)
  share_output(fish/vendor_completions.d/${name}.fish completions fish)
  share_output(man/man1/${name}.1 manual)
endforeach()
share_output(zsh/site-functions/_ltrctl completions zsh)
