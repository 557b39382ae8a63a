set(runtime ${NODE_MODULES}/tree-sitter/vendor/tree-sitter/lib)
set(grammars ${NODE_MODULES}/tree-sitter-typescript)
add_library(tree-sitter STATIC ${runtime}/src/lib.c
  ${grammars}/tsx/src/parser.c ${grammars}/tsx/src/scanner.c
  ${grammars}/typescript/src/parser.c ${grammars}/typescript/src/scanner.c
  ${NODE_MODULES}/tree-sitter-javascript/src/parser.c
  ${NODE_MODULES}/tree-sitter-javascript/src/scanner.c
  ${NODE_MODULES}/tree-sitter-python/src/parser.c ${NODE_MODULES}/tree-sitter-python/src/scanner.c)
target_compile_definitions(tree-sitter PRIVATE _DEFAULT_SOURCE)
target_compile_options(tree-sitter PRIVATE -O2 -g0 -w)
target_include_directories(tree-sitter PRIVATE ${runtime}/src ${grammars}/tsx/src)
target_include_directories(tree-sitter SYSTEM PUBLIC ${runtime}/include)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(common STATIC ${sources} $<TARGET_OBJECTS:schema>)
target_link_libraries(common PUBLIC schema tree-sitter PkgConfig::LIBS PkgConfig::MSGPACK m)
