#include "store/files/packs.hpp"

#include <algorithm>
#include <filesystem>

#include <fcntl.h>
#include <sys/stat.h>

#include "core/base/digest.hpp"
#include "core/base/ids.hpp"
#include "core/base/paths.hpp"
#include "guest/shared/codec.hpp"
#include "store/files/flushing.hpp"

namespace sandbox::store {
namespace {

constexpr std::size_t kDigestBytes = 64;
constexpr std::int64_t kRecordBytes = kDigestBytes + 8 + 4;
constexpr std::int64_t kCountBytes = 8;

PackRecord decode_record(std::string_view bytes) {
  wire::Reader place(bytes.substr(kDigestBytes));
  return {std::string(bytes.substr(0, kDigestBytes)), place.read<std::int64_t>(),
          place.read<std::uint32_t>()};
}

std::vector<Pack> packs_in(const std::string& folder) {
  std::vector<Pack> packs;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error))
    packs.emplace_back(entry->path());
  std::ranges::sort(packs, std::greater<>(), &Pack::size);
  return packs;
}

/// Gives the size of the new pack. Nothing if one of them is damaged, or the disk is full.
std::optional<std::int64_t> repack(const Pack& pack, std::vector<PackRecord> records,
                                   const std::string& folder, const std::string& draft_prefix) try {
  std::ranges::sort(records, {}, &PackRecord::offset);
  PackWriter writer(draft_prefix);
  std::int64_t size = records.empty() ? 0 : kCountBytes;
  for (const auto& record : records) {
    const auto bytes = pack.read(record);
    if (!bytes) return std::nullopt;
    writer.add(record.digest, *bytes);
    size += record.size + kRecordBytes;
  }
  std::move(writer).publish(folder);
  flush_new_contents();
  return size;
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace

void PackWriter::add(const std::string& digest, std::string_view bytes) {
  draft_.add(bytes);
  records_.push_back({digest, size_, static_cast<std::uint32_t>(bytes.size())});
  digests_.insert(digest);
  size_ += std::ssize(bytes);
}

void PackWriter::publish(const std::string& folder) && {
  if (records_.empty()) return;
  std::ranges::sort(records_, {}, &PackRecord::digest);
  for (const auto& [digest, offset, size] : records_) draft_.add(digest + wire::encode(offset, size));
  draft_.add(wire::encode(std::int64_t{std::ssize(records_)}));
  const auto path = folder + "/" + new_id("");
  if (!draft_.publish(path)) throw storage_error("create", path);
  note_new_content(path);
}

Pack::Pack(std::string path) : path_(std::move(path)) {
  struct stat status{};
  if (::stat(path_.c_str(), &status) != 0) return;
  size_ = status.st_size;
  is_sealed_ = is_sealed(status);
  const auto end =
      size_ < kCountBytes ? wire::encode(std::int64_t{0}) : bytes_at(size_ - kCountBytes, kCountBytes);
  if (!end) return;
  const auto count = wire::decode<std::int64_t>(*end);
  is_torn_ = count <= 0 || count > (size_ - kCountBytes) / kRecordBytes;
  if (!is_torn_) count_ = count;
}

/// It opens the file each time, since there may be more packs than a process may have open files.
std::optional<std::string> Pack::bytes_at(std::int64_t offset, std::int64_t count) const {
  if (offset < 0 || offset > size_ || count > size_ - offset) return std::nullopt;
  const Descriptor file(::open(path_.c_str(), O_RDONLY | O_CLOEXEC));
  std::string bytes(static_cast<std::size_t>(count), '\0');
  if (!file || ::pread(file.get(), bytes.data(), bytes.size(), offset) != count) return std::nullopt;
  return bytes;
}

bool Pack::load_index() {
  if (index_.empty())
    index_ = bytes_at(size_ - kCountBytes - count_ * kRecordBytes, count_ * kRecordBytes).value_or("");
  return !index_.empty();
}

std::optional<PackRecord> Pack::find(const std::string& digest) {
  constexpr std::int64_t kWindowRecords = 128;
  if (std::exchange(was_searched_, true)) load_index();
  // The records from `first` on.
  std::string_view known = index_;
  std::int64_t first = 0;
  std::string window;
  for (std::int64_t low = 0, high = count_; low < high;) {
    const auto middle = low + (high - low) / 2;
    if (middle < first || (middle - first) * kRecordBytes >= std::ssize(known)) {
      const bool is_near = high - low <= kWindowRecords;
      first = is_near ? low : middle;
      const auto offset = size_ - kCountBytes - (count_ - first) * kRecordBytes;
      known = window = bytes_at(offset, (is_near ? high - low : 1) * kRecordBytes).value_or("");
      if (known.empty()) return std::nullopt;
    }
    const auto record = known.substr(static_cast<std::size_t>((middle - first) * kRecordBytes));
    const int order = record.substr(0, kDigestBytes).compare(digest);
    if (order == 0) return decode_record(record);
    order < 0 ? low = middle + 1 : high = middle;
  }
  return std::nullopt;
}

std::optional<std::vector<PackRecord>> Pack::records() {
  if (!load_index()) return std::nullopt;
  const auto index = std::exchange(index_, {});
  std::vector<PackRecord> records;
  for (std::string_view rest = index; !rest.empty(); rest.remove_prefix(kRecordBytes))
    records.push_back(decode_record(rest));
  return records;
}

std::optional<std::string> Pack::read(const PackRecord& record) const {
  auto bytes = bytes_at(record.offset, record.size);
  if (bytes && sha256_of(*bytes) == record.digest) return bytes;
  break_seal(path_);
  return std::nullopt;
}

bool Pack::has_whole(const std::string& digest) {
  const auto record = find(digest);
  if (!record || is_sealed_) return record.has_value();
  // Its writer may have died before the flush, or the file system cannot keep a seal.
  if (!is_intact_) {
    const auto all = records();
    is_intact_ = all && std::ranges::all_of(*all, [this](const auto& it) { return read(it).has_value(); });
    // The flush seals it, which vouches for all that it has.
    if (*is_intact_) note_new_content(path_);
  }
  return *is_intact_;
}

Packs::Packs(std::string folder) : folder_(std::move(folder)), packs_(packs_in(folder_)) {}

bool Packs::has_whole(const Stored& content) {
  const auto found = std::ranges::find_if(packs_, [&](Pack& pack) { return pack.has_whole(content.digest); });
  if (found == packs_.end()) return false;
  std::rotate(packs_.begin(), found, found + 1);
  return true;
}

std::int64_t Packs::remove_unused(const std::function<bool(const std::string& digest)>& is_unused,
                                  const std::string& draft_prefix,
                                  const std::function<void()>& before_removing) {
  std::int64_t freed = 0;
  for (auto& pack : packs_) {
    auto records = pack.is_torn() ? std::vector<PackRecord>() : pack.records();
    if (!records) continue;
    std::int64_t unused_bytes = 0;
    std::erase_if(*records, [&](const PackRecord& record) {
      const bool goes = is_unused(record.digest);
      if (goes) unused_bytes += record.size + kRecordBytes;
      return goes;
    });
    if (!records->empty() && unused_bytes < pack.size() / 8) continue;
    const auto new_size = repack(pack, std::move(*records), folder_, draft_prefix);
    if (!new_size) continue;
    before_removing();
    if (::unlink(pack.path().c_str()) == 0) freed += pack.size() - *new_size;
  }
  return freed;
}

tl::expected<std::string, Unreadable> read_from_packs(const std::string& folder, const std::string& digest) {
  // A replay reads thousands in a row.
  thread_local std::string last_used;
  auto fault = Unreadable::missing;
  // Then all of them, and twice, since a sweep may have just replaced the one that had it.
  for (int attempt = parent_of(last_used) == folder ? 0 : 1; attempt < 3; ++attempt) {
    for (auto& pack : attempt == 0 ? std::vector{Pack(last_used)} : packs_in(folder)) {
      const auto record = pack.find(digest);
      auto bytes = record ? pack.read(*record) : std::nullopt;
      if (record) fault = Unreadable::damaged;
      if (!bytes) continue;
      last_used = pack.path();
      return std::move(*bytes);
    }
  }
  return tl::unexpected<Unreadable>(fault);
}

}  // namespace sandbox::store
