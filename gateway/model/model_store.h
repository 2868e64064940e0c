#pragma once

#include <string>

#include "catalog/model.h"
#include "connectors/state_store.h"

namespace sluice {

// Keeps what SQL has defined: the model as one record of the state file, and each password in a private file of the
// folder `secrets` beside it. Without a state folder it keeps nothing.
class ModelStore {
 public:
  explicit ModelStore(const std::string& folder) : folder_(folder), state_(folder) {}

  static bool exists(const std::string& folder);
  Model load();

  // Writes each password that has no file yet into a new one, which the model then names.
  void write_secrets(Model& model) const;
  // Replaces the model, wholly or not at all.
  void save(const Model& model);
  // Removes the files that this model does not name.
  void remove_other_secrets(const Model& model) const;

 private:
  std::string folder_;
  StateStore state_;
};

// Puts a secret durably into a file that only its owner can read, and gives its path.
// The same `name` replaces an earlier file.
std::string write_secret(const std::string& folder, const std::string& name, const std::string& secret);

}  // namespace sluice
