#pragma once

#include <initializer_list>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "connectors/state_store.h"
#include "core/type.h"

namespace sluice {

// Gives each object an oid that comes from its name, so that it is the same after a restart, and on every gateway with
// the same sources. Of two names that hash alike the later moves on to a free oid, which is kept in the state file.
// Thread-safe.
class OidRegistry {
 public:
  explicit OidRegistry(StateStore& store);

  Oid oid_for(std::initializer_list<std::string_view> name);
  void save();

 private:
  Oid assign(const std::string& key);

  StateStore& store_;
  std::mutex mutex_;
  std::unordered_map<Oid, std::string> keys_;
  std::vector<std::string> moved_;  // each is an oid, a space and a key
  std::size_t saved_ = 0;
};

}  // namespace sluice
