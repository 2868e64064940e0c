#include "gateway/model/definitions.h"

#include <utility>

#include "catalog/model_merge.h"
#include "gateway/gateway.h"

namespace sluice {
namespace {

// Past this, installing it cannot fail.
std::shared_ptr<const Setup> checked_setup(const Config& file, const Model& stored) {
  return std::make_shared<const Setup>(with_stored_model(file, stored));
}

}  // namespace

Definitions::Definitions(Config file) : store_(file.state) {
  layers_.stored = std::make_shared<const Model>(without_shadowed(store_.load(), file));
  layers_.file = std::make_shared<const Config>(std::move(file));
}

Definitions::Layers Definitions::layers() const {
  const std::lock_guard lock(mutex_);
  return layers_;
}

void Definitions::publish(Layers layers) {
  const std::lock_guard lock(mutex_);
  layers_ = std::move(layers);
}

Config Definitions::merged() const {
  const Layers now = layers();
  return with_stored_model(*now.file, *now.stored);
}

void Definitions::reconfigure(Gateway& gateway, Config file) {
  const auto lock = lock_changes();
  auto stored = std::make_shared<const Model>(without_shadowed(*layers().stored, file));
  gateway.install(checked_setup(file, *stored), /*reread_sources=*/true);
  publish({std::make_shared<const Config>(std::move(file)), std::move(stored)});
}

Model Definitions::stored_with(const ModelDraft& draft) const {
  const Layers now = layers();
  return now.stored == draft.base ? draft.edited : rebased(*draft.base, draft.edited, *now.stored);
}

std::shared_ptr<const Catalog> Definitions::catalog_with(Gateway& gateway, const Model& stored) const {
  return gateway.federation().catalog_with(std::make_shared<const Config>(with_stored_model(*layers().file, stored)));
}

void Definitions::commit(Gateway& gateway, const ModelDraft& draft) {
  const auto lock = lock_changes();
  const Layers before = layers();
  Model stored = without_shadowed(stored_with(draft), *before.file);
  std::shared_ptr<const Setup> setup;
  try {
    store_.write_secrets(stored);
    setup = checked_setup(*before.file, stored);
    store_.save(stored);
  } catch (const SqlError&) {
    store_.remove_other_secrets(*before.stored);
    throw;
  }
  publish({before.file, std::make_shared<const Model>(stored)});
  gateway.install(std::move(setup), /*reread_sources=*/false);
  store_.remove_other_secrets(stored);
}

Config with_stored_definitions(Config file) {
  return ModelStore::exists(file.state) ? Definitions(std::move(file)).merged() : with_stored_model(file, Model());
}

}  // namespace sluice
