#include "net/channel/tree_upload.hpp"

#include <sys/stat.h>

#include "net/channel/exchange.hpp"

namespace sandbox::net {
namespace {

/// Packs a tree into chunks of whole pieces.
class TreeUpload : public TreeSink {
 public:
  explicit TreeUpload(Exchange& exchange) : exchange_(exchange) {}

  void add(const FileInfo& info) override {
    const std::uint32_t type = info.kind == FileKind::folder ? S_IFDIR
                               : info.kind == FileKind::link ? S_IFLNK
                                                             : S_IFREG;
    push({info.path, type | info.permissions, info.modified_ns, info.link_target});
  }

  void write(std::string_view bytes) override {
    for (; !bytes.empty(); bytes.remove_prefix(std::min(bytes.size(), wire::kChunkBytes))) {
      push({.content = std::string(bytes.substr(0, wire::kChunkBytes))});
    }
  }

  bool add_stocked(const FileInfo& info, const std::string& name) override {
    push({info.path, wire::Piece::kStocked | S_IFREG | info.permissions, info.modified_ns, name});
    return true;
  }

  void remove(const std::string& path) override { push({.path = path}); }

  void flush() {
    if (chunk_.empty() || exchange_.upload(std::exchange(chunk_, {}))) return;
    throw refused("take the project", exchange_.finish().value_or(wire::Failure{}).message);
  }

 private:
  void push(const wire::Piece& piece) {
    wire::append(chunk_, piece);
    if (chunk_.size() >= wire::kChunkBytes) flush();
  }

  Exchange& exchange_;
  std::string chunk_;
};

}  // namespace

void upload_tree(std::shared_ptr<Channel> channel, Guest::IfWritten if_written,
                 const std::function<void(TreeSink&)>& produce) {
  Exchange exchange(std::move(channel),
                    wire::encode(wire::Operation::unpack, if_written == Guest::IfWritten::fail));
  TreeUpload upload(exchange);
  produce(upload);
  upload.flush();
  exchange.end_upload();
  exchange.expect_success("take the project");
}

void upload_stock(std::shared_ptr<Channel> channel, const std::string& folder, const std::string& name,
                  const ByteSource& source) {
  Exchange exchange(std::move(channel), wire::encode(wire::Operation::stock, wire::Stocking{folder, name}));
  if (!source([&](std::string_view bytes) { exchange.upload_all(bytes); }))
    throw refused("take a file ahead", "it could not be read");
  exchange.end_upload();
  exchange.expect_success("take a file ahead");
}

}  // namespace sandbox::net
