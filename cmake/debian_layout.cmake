# CPack runs this on the installed tree, to put things where Debian has them.
set(share ${CPACK_TEMPORARY_DIRECTORY}/usr/share)

file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
file(COPY_FILE ${share}/doc/sandbox-mcp/LICENSE ${share}/doc/sandbox-mcp/copyright)
file(GLOB pages ${share}/man/man1/*)
execute_process(COMMAND gzip -9n ${pages} COMMAND_ERROR_IS_FATAL ANY)
# Whatever the builder's umask.
execute_process(COMMAND chmod -R u=rwX,go=rX ${CPACK_TEMPORARY_DIRECTORY} COMMAND_ERROR_IS_FATAL ANY)
