# The program under both its names, its man page and completions, and the manual.
include(GNUInstallDirs)

set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated}/bin)
add_custom_command(TARGET sandbox-mcp POST_BUILD WORKING_DIRECTORY ${generated}
  COMMAND sandbox-mcp --generate man > sandbox-mcp.1
  COMMAND sandbox-mcp --generate bash > sandbox-mcp
  COMMAND sandbox-mcp --generate zsh > _sandbox-mcp)
file(CREATE_LINK sandbox-mcp ${generated}/bin/mcp-sandboxd SYMBOLIC)
file(CONFIGURE OUTPUT ${generated}/mcp-sandboxd.1 CONTENT ".so man1/sandbox-mcp.1\n")

install(TARGETS sandbox-mcp)
install(FILES ${generated}/bin/mcp-sandboxd TYPE BIN)
install(FILES ${generated}/sandbox-mcp.1 ${generated}/mcp-sandboxd.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${generated}/sandbox-mcp DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${generated}/_sandbox-mcp DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)

# In the repository's layout, so that the pages' links hold.
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs examples TYPE DOC
  PATTERN *.sh PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE
  REGEX "/(node_modules|__pycache__|\\.[a-z]+_cache)$" EXCLUDE)
install(DIRECTORY kubernetes TYPE DOC FILES_MATCHING PATTERN *.yaml)
install(FILES docker/sandbox.Dockerfile DESTINATION ${CMAKE_INSTALL_DOCDIR}/docker)
