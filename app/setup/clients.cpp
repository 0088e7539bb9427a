#include "app/setup/clients.hpp"

#include <unistd.h>

namespace sandbox::app::setup {

std::vector<std::string> client_names() {
  return {"claude-code", "claude-desktop", "codex", "cursor", "opencode", "vscode"};
}

ClientSettings settings_of(const std::string& client, const std::string& program, const std::string& home,
                           const Environment& variables) {
  const auto folder = [&](const char* variable, const std::string& usual) {
    const auto named = variables.find(variable);
    return named != variables.end() && !named->second.empty() ? named->second : usual;
  };
  const auto config = folder("XDG_CONFIG_HOME", home + "/.config");
#ifdef __APPLE__
  const auto applications = home + "/Library/Application Support";
#else
  const auto& applications = config;
#endif
  const Json stdio{{"type", "stdio"}, {"command", program}};
  if (client == "claude-code")
    return {"Claude Code", folder("CLAUDE_CONFIG_DIR", home) + "/.claude.json", "mcpServers", stdio};
  if (client == "claude-desktop") {
    return {"Claude Desktop",
            applications + "/Claude/claude_desktop_config.json",
            "mcpServers",
            {{"command", program}}};
  }
  if (client == "codex") {
    // Codex passes on only a few variables. These choose the engine.
    const auto passed_on = Json::array({"DOCKER_HOST", "DOCKER_CONTEXT", "DOCKER_CONFIG", "XDG_RUNTIME_DIR"});
    return {"Codex",
            folder("CODEX_HOME", home + "/.codex") + "/config.toml",
            "mcp_servers",
            {{"command", program}, {"env_vars", passed_on}}};
  }
  if (client == "cursor") return {"Cursor", home + "/.cursor/mcp.json", "mcpServers", stdio};
  if (client == "opencode") {
    const auto file = config + "/opencode/opencode.json";
    return {"OpenCode",
            ::access((file + "c").c_str(), F_OK) == 0 ? file + "c" : file,
            "mcp",
            {{"type", "local"}, {"command", Json::array({program})}}};
  }
  return {"VS Code", applications + "/Code/User/mcp.json", "servers", stdio};
}

}  // namespace sandbox::app::setup
