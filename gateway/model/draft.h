#pragma once

#include <memory>

namespace sluice {

class Gateway;
// The definitions that a transaction has changed, and that only it sees until it commits. Immutable.
struct ModelDraft;  // gateway/model/definitions.h

// Throws, having changed nothing, when another transaction has changed the same objects or the state file fails.
void commit_draft(Gateway& gateway, const ModelDraft& draft);

}  // namespace sluice
