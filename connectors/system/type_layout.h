#pragma once

#include "core/type.h"

namespace sluice {

// How PostgreSQL stores a type, as pg_type and pg_attribute report it.
struct TypeLayout {
  int length;
  bool by_value;
  char alignment;
  char storage;
};

inline TypeLayout layout_of(Type type) {
  const int length = type.is_array ? -1 : info_of(type.id).length;
  const bool by_value = length == 1 || length == 2 || length == 4 || length == 8;
  if (type.is(TypeId::Int2Vector) || type.is(TypeId::OidVector) || type.is(TypeId::AclItem))
    return {length, false, 'i', 'p'};
  if (length == -1) {
    const bool is_wide = type.id == TypeId::Record || (type.is_array && layout_of(type.element()).alignment == 'd');
    return {length, false, is_wide ? 'd' : 'i', type.is(TypeId::Numeric) ? 'm' : 'x'};
  }
  if (length == 1 || type.id == TypeId::Name || type.id == TypeId::Uuid || type.id == TypeId::Unknown)
    return {length, by_value, 'c', 'p'};
  if (length == 2) return {length, by_value, 's', 'p'};
  return {length, by_value, length >= 8 ? 'd' : 'i', 'p'};
}

}  // namespace sluice
