#include "connectors/knowledge/oid_registry.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <charconv>

namespace sluice {
namespace {

// Above the oids of the gateway's own objects, and within what clients that hold them as int4 can take.
constexpr Oid kFirstOid = 1'000'000;
constexpr Oid kOidCount = 2'000'000'000;

}  // namespace

OidRegistry::OidRegistry(StateStore& store) : store_(store), moved_(store.load("", "oids")), saved_(moved_.size()) {
  for (const std::string& record : moved_) {
    Oid oid = 0;
    std::from_chars(record.data(), record.data() + record.size(), oid);
    keys_[oid] = record.substr(record.find(' ') + 1);
  }
}

Oid OidRegistry::oid_for(std::initializer_list<std::string_view> name) {
  std::string key;
  for (const std::string_view part : name) key.append(part).push_back('\0');
  const std::lock_guard lock(mutex_);
  return assign(key);
}

Oid OidRegistry::assign(const std::string& key) {
  const Oid home = kFirstOid + XXH64(key.data(), key.size(), 0) % kOidCount;
  for (Oid oid = home;; ++oid) {
    const auto [entry, added] = keys_.try_emplace(oid, key);
    if (added && oid != home) {
      // Both are recorded, so that neither takes the other's when they are met in the other order.
      for (const Oid taken : {home, oid}) moved_.push_back(fmt::format("{} {}", taken, keys_[taken]));
    }
    if (entry->second == key) return oid;
  }
}

void OidRegistry::save() {
  const std::lock_guard lock(mutex_);
  if (saved_ != moved_.size()) store_.save("", "oids", moved_);
  saved_ = moved_.size();
}

}  // namespace sluice
