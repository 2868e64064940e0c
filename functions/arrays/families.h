#pragma once

#include "functions/registry.h"

namespace sluice {

Family array_building_family();
Family array_reading_family();
Family record_and_enum_family();
Family indirect_call_family();

}  // namespace sluice
