#include "project/results/builds.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/paths.hpp"

namespace sandbox::project {

std::string output_folder_of(const std::string& path) {
  static const RE2 output(R"((?s)^((?:[^/]+/)*?(?:dist|build|out|obj|target))/)", RE2::Latin1);
  std::string folder;
  RE2::PartialMatch(path, output, &folder);
  return folder;
}

bool is_built_from(std::string_view built, std::string_view source, Folders folders) {
  static const RE2 source_form(R"((?s)(?:(.*?/)?(src/(?:main|test)/\w+|src|lib|source)/)?(.+)(\.\w+))",
                               RE2::Latin1);
  static const RE2 script(R"(\.(?:[cm]?ts|[jt]sx|coffee|vue|svelte))");
  std::string package;
  std::string root;
  std::string name;
  std::string extension;
  if (built == source ||
      !RE2::FullMatch(std::string(source), source_form, &package, &root, &name, &extension))
    return false;
  // Most fail here, before a pattern is compiled.
  const bool may_be_near = built.starts_with(package) ||
                           !output_folder_of(std::string(built.substr(0, built.find('/') + 1))).empty();
  if (!may_be_near || built.find(name) == std::string_view::npos) return false;
  const auto quote = [](std::string_view text) { return RE2::QuoteMeta(std::string(text)); };
  const auto compiled = RE2::FullMatch(extension, script)
                            ? R"(\.[cm]?js)"
                            : fmt::format(R"((?:{})?\.(?:o|class|node|(?:[\w-]+\.)?so))", quote(extension));
  const auto beside = quote(source.substr(0, source.size() - extension.size())) + compiled;
  // `lib` may as well hold sources, so it must mirror theirs.
  const auto* lib = root == "lib" || root.empty() ? "" : R"(|lib(?:/(?:esm?|cjs|commonjs|module))?)";
  const auto* other = folders == Folders::any && !root.empty() ? "|.+" : lib;
  const auto in_output = fmt::format("(?:{})?(?:(?:dist|build|out|obj|target)(?:/.*)?{})/{}(?:{}|{})",
                                     quote(package), other, quote(name), compiled, quote(extension));
  return RE2::FullMatch(std::string(built), RE2(beside + "|" + in_output, RE2::Latin1));
}

std::string source_folder_of(const std::string& source) {
  static const RE2 root(R"((?s)^((?:[^/]+/)*?(?:src|lib|source))/)", RE2::Latin1);
  std::string folder(parent_of(source));
  RE2::PartialMatch(source, root, &folder);
  return folder;
}

std::string language_of(std::string_view path) {
  static const RE2 script(R"([cm]?[jt]s|[jt]sx|coffee|vue|svelte)");
  static const RE2 native(
      "[ch](?:pp|xx)?|cc|hh|inl|inc|ipp|tpp|tcc|cu|mm?|s|S|asm|f|f9[05]|rs|go|zig|swift|pyx|pxd|so|node|"
      "wasm");
  static const RE2 jvm("java|kt|scala|groovy|clj|class|jar");
  static const RE2 copied("py|rb|php|pl|pm|lua|sh|bash");
  const auto name = base_name(path);
  if (name.starts_with('.') || name.ends_with(".d.ts")) return "";
  const auto dot = name.rfind('.');
  const std::string ending(dot == std::string_view::npos ? "" : name.substr(dot + 1));
  if (RE2::FullMatch(ending, script)) return "script";
  if (RE2::FullMatch(ending, native) || name.find(".so.") != std::string_view::npos) return "native";
  if (RE2::FullMatch(ending, jvm)) return "jvm";
  if (ending == "cs" || ending == "fs" || ending == "dll") return "dotnet";
  if (ending == "pyc") return "py";
  return RE2::FullMatch(ending, copied) ? ending : "";
}

bool needs_compiler(std::string_view language) {
  return language == "native" || language == "jvm" || language == "dotnet";
}

std::string runnable_language_of(const FileInfo& file) {
  static const RE2 program(R"([^.]+|.+\.(?:out|exe|bin|elf|test))", RE2::Latin1);
  if (file.kind != FileKind::file) return "";
  if ((file.permissions & 0111) != 0 && RE2::FullMatch(std::string(base_name(file.path)), program))
    return "native";
  const auto language = language_of(file.path);
  return !needs_compiler(language) || is_library(file.path) ? language : "";
}

bool is_header(const std::string& path) {
  static const RE2 header(R"(\.(?:h|hh|hpp|hxx|inl|inc|ipp|tpp|tcc)$)", RE2::Latin1);
  return RE2::PartialMatch(path, header);
}

bool is_library(const std::string& path) {
  static const RE2 library(R"(\.(?:so(?:\.\d+)*|node|wasm|dll|class|jar)$)", RE2::Latin1);
  return RE2::PartialMatch(path, library);
}

}  // namespace sandbox::project
