#pragma once

#include <cstdint>
#include <memory>
#include <mutex>

#include "catalog/catalog.h"
#include "gateway/model/model_store.h"

namespace sluice {

class Gateway;

// The definitions that a transaction has changed, and that only it sees until it commits.
struct ModelDraft {
  std::shared_ptr<const Model> base;  // what was stored when it was edited
  Model edited;
  std::uint64_t serial = 0;  // unique in the process
  // The catalog that it gives, kept by its session for as long as the gateway's has that version.
  mutable std::shared_ptr<const Catalog> catalog = nullptr;
};

// The two layers of a gateway's model: the configuration file's, and the one that SQL has defined. Thread-safe.
class Definitions {
 public:
  struct Layers {
    std::shared_ptr<const Config> file;
    std::shared_ptr<const Model> stored;
  };

  explicit Definitions(Config file);

  Layers layers() const;
  Config merged() const;

  // While it is held, nobody else changes anything.
  std::unique_lock<std::recursive_mutex> lock_changes() { return std::unique_lock(changing_); }

  // These change nothing if they throw.
  void reconfigure(Gateway& gateway, Config file);
  void commit(Gateway& gateway, const ModelDraft& draft);  // throws when another has changed the same objects

  // The draft's changes, on top of what is stored by now.
  Model stored_with(const ModelDraft& draft) const;
  std::shared_ptr<const Catalog> catalog_with(Gateway& gateway, const Model& stored) const;

 private:
  void publish(Layers layers);

  ModelStore store_;
  std::recursive_mutex changing_;
  mutable std::mutex mutex_;
  Layers layers_;
};

// For a process that runs no gateway. It makes no state file, which could have the wrong owner.
Config with_stored_definitions(Config file);

}  // namespace sluice
