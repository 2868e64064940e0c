#pragma once

namespace sluice {

class Gateway;

// Supplies the system tables whose rows only the gateway knows.
void add_system_views(Gateway& gateway);

}  // namespace sluice
