# The program under both its names, its man page and completions, the plugin for Claude Code, and the manual.
include(GNUInstallDirs)

set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated}/bin)
set(SANDBOX_MCP_GENERATOR $<TARGET_FILE:sandbox-mcp> CACHE STRING "A build of the program that runs on this machine")
add_custom_command(TARGET sandbox-mcp POST_BUILD WORKING_DIRECTORY ${generated}
  COMMAND ${SANDBOX_MCP_GENERATOR} --generate man > sandbox-mcp.1
  COMMAND ${SANDBOX_MCP_GENERATOR} --generate bash > sandbox-mcp
  COMMAND ${SANDBOX_MCP_GENERATOR} --generate zsh > _sandbox-mcp)
file(CREATE_LINK sandbox-mcp ${generated}/bin/mcp-sandboxd SYMBOLIC)
file(CONFIGURE OUTPUT ${generated}/mcp-sandboxd.1 CONTENT ".so man1/sandbox-mcp.1\n")

install(TARGETS sandbox-mcp)
install(FILES ${generated}/bin/mcp-sandboxd TYPE BIN)
install(FILES ${generated}/sandbox-mcp.1 ${generated}/mcp-sandboxd.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${generated}/sandbox-mcp DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${generated}/_sandbox-mcp DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)

install(DIRECTORY packaging/claude-code DESTINATION ${CMAKE_INSTALL_DATADIR}/sandbox-mcp)

# In the repository's layout, so that the pages' links hold.
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs examples TYPE DOC
  PATTERN *.sh PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE
  REGEX "/(node_modules|__pycache__|\\.[a-z]+_cache)$" EXCLUDE)
install(DIRECTORY kubernetes TYPE DOC FILES_MATCHING PATTERN *.yaml)
install(FILES docker/sandbox.Dockerfile DESTINATION ${CMAKE_INSTALL_DOCDIR}/docker)
