#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

namespace sluice {

// A session's prepared statements or portals. Only the session's thread uses them, but any thread may list().
template <class T>
class NamedObjects {
 public:
  using Map = std::map<std::string, std::shared_ptr<T>, std::less<>>;

  const Map& all() const { return objects_; }
  std::shared_ptr<T> find(std::string_view name) const {
    const auto found = objects_.find(name);
    return found == objects_.end() ? nullptr : found->second;
  }
  Map list() const {
    const std::lock_guard lock(mutex_);
    return objects_;
  }

  // What is removed is destroyed outside the lock, since a portal waits for threads that may want it.
  bool erase(std::string_view name) {
    const auto found = objects_.find(name);
    return found != objects_.end() && !take(found).empty();
  }
  template <class Predicate>
  void erase_if(Predicate predicate) {
    for (auto next = objects_.begin(); next != objects_.end();) {
      if (const auto current = next++; predicate(*current->second)) take(current);
    }
  }
  void clear() {
    erase_if([](const T&) { return true; });
  }

 protected:
  void put(std::string name, std::shared_ptr<T> object) {
    const std::lock_guard lock(mutex_);
    objects_[std::move(name)].swap(object);
  }

 private:
  typename Map::node_type take(typename Map::iterator position) {
    const std::lock_guard lock(mutex_);
    return objects_.extract(position);
  }

  mutable std::mutex mutex_;
  Map objects_;
};

}  // namespace sluice
