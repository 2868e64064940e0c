#pragma once

#include "catalog/model.h"

namespace sluice {

// Sets the model, and what follows from it: the users and roles, and each source's credentials.
void set_model(Config& config, Model model);

// The model of the configuration file together with the one that SQL has defined. Where both define a name, the
// file's stands; grants add up, less what was revoked.
Model merged_model(const Model& file, const Model& stored);

// The configuration with that merged model, and with a source for each server. Throws F0000.
Config with_stored_model(Config file, const Model& stored);

// `stored` without the definitions that the file has taken over.
Model without_shadowed(Model stored, const Config& file);

// `current`, with the changes that turned `base` into `edited`. Throws 40001 where it has changed the same things.
Model rebased(const Model& base, const Model& edited, Model current);

}  // namespace sluice
