#include "connectors/system/builtin_objects.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <map>

#include "connectors/system/object_ids.h"
#include "core/collation.h"
#include "core/compare.h"
#include "core/scalar_text.h"
#include "functions/registry.h"

namespace sluice {
namespace {

constexpr IoFunction kIoFunctions[] = {IoFunction::In, IoFunction::Out, IoFunction::Receive, IoFunction::Send};
constexpr Oid kDefaultCollationOid = 100;
constexpr Oid kCCollationOid = 950;

// Empty when there is none.
std::string io_function_name(Type type, IoFunction which) {
  static constexpr std::string_view kSuffixes[] = {"in", "out", "recv", "send"};
  const bool has_binary_form = type.is_array || (type.id != TypeId::AclItem && type.id < TypeId::Any);
  if (which >= IoFunction::Receive && !has_binary_form) return {};
  return std::string(type.is_array ? "array_" : info_of(type.id).io_function)
      .append(kSuffixes[static_cast<int>(which)]);
}

void add(std::vector<Routine>& routines, Routine routine) {
  routine.oid = kFirstBuiltinOid + static_cast<Oid>(routines.size());
  routines.push_back(std::move(routine));
}

// cstring and internal, which the real ones take and give, are shown as text and bytea.
void add_io_functions(std::vector<Routine>& routines, Type type, Type declared) {
  for (const IoFunction which : kIoFunctions) {
    const std::string name = io_function_name(type, which);
    const Type form = which <= IoFunction::Out ? types::Text : types::Bytea;
    const bool reads = which == IoFunction::In || which == IoFunction::Receive;
    if (!name.empty()) add(routines, {0, name, {reads ? form : declared}, reads ? declared : form});
  }
}

void add_functions(std::vector<Routine>& routines, bool operators) {
  for (const Family& family : all_families()) {
    for (const Function& function : family.functions) {
      const bool is_operator = !absl::ascii_isalpha(function.name[0]) && function.name[0] != '_';
      if (function.has(Internal) || is_operator != operators) continue;
      const std::vector<Type> parameters(function.parameters.begin(), function.parameters.end());
      add(routines, {0, std::string(function.name), parameters, function.result, &function});
    }
  }
}

}  // namespace

std::span<const Routine> builtin_functions() {
  static const std::vector<Routine> functions = [] {
    std::vector<Routine> all;
    add_io_functions(all, array_of(types::Text), types::AnyArray);
    add_io_functions(all, {TypeId::Enum}, types::AnyEnum);
    for (const TypeInfo& info : builtin_types()) add_io_functions(all, {info.id}, {info.id});
    add_functions(all, false);
    return all;
  }();
  return functions;
}

std::span<const Routine> builtin_operators() {
  static const std::vector<Routine> operators = [] {
    std::vector<Routine> all;
    for (const TypeInfo& info : builtin_types()) {
      const Type type = {info.id};
      if (operator_class_oid(type) == 0) continue;
      for (const char* name : {"=", "<>", "<", "<=", ">", ">="}) add(all, {0, name, {type, type}, types::Bool});
    }
    add_functions(all, true);
    return all;
  }();
  return operators;
}

const Routine* routine_by_oid(std::span<const Routine> routines, Oid oid) {
  return oid >= kFirstBuiltinOid && oid - kFirstBuiltinOid < routines.size() ? &routines[oid - kFirstBuiltinOid]
                                                                             : nullptr;
}

std::vector<std::string_view> parameter_declarations(const Routine& routine) {
  std::vector<std::string_view> declarations;
  std::string_view rest = routine.function != nullptr ? routine.function->parameter_names : "";
  while (!rest.empty()) {
    const std::size_t end = std::min(rest.find(','), rest.size());
    declarations.push_back(trim_spaces(rest.substr(0, end)));
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
  if (declarations.size() != routine.parameters.size()) declarations.clear();
  return declarations;
}

bool returns_set(const Routine& routine) { return routine.function != nullptr && routine.function->is<SetKernel>(); }

Oid io_function_oid(Type type, IoFunction which) {
  static const std::map<std::string, Oid> by_name = [] {
    std::map<std::string, Oid> oids = {{"", 0}};
    for (const Routine& routine : builtin_functions()) {
      if (routine.function == nullptr) oids.emplace(routine.name, routine.oid);
    }
    return oids;
  }();
  return by_name.at(io_function_name(type, which));
}

std::span<const CollationEntry> builtin_collations() {
  static const std::vector<CollationEntry> collations = [] {
    std::vector<CollationEntry> all = {{kDefaultCollationOid, "default", Collation::Default},
                                       {kCCollationOid, "C", Collation::C},
                                       {kCCollationOid + 1, "POSIX", Collation::C}};
    for (const std::string& name : collation_names()) {
      if (name == "default" || name == "C" || name == "POSIX") continue;
      all.push_back(
          {kFirstBuiltinOid + static_cast<Oid>(all.size()), name, find_collation(name).value_or(Collation::C)});
    }
    return all;
  }();
  return collations;
}

Oid collation_oid(Type type) {
  if (!is_string(type.element())) return 0;
  if (type.id == TypeId::Name || type.collation == Collation::C) return kCCollationOid;
  if (type.collation == Collation::Default) return kDefaultCollationOid;
  for (const CollationEntry& entry : builtin_collations()) {
    if (entry.collation == type.collation) return entry.oid;
  }
  return kDefaultCollationOid;
}

Oid operator_class_oid(Type type) {
  if (type.is_array) return operator_class_oid(types::AnyArray);
  if (type.id == TypeId::Enum) return operator_class_oid(types::AnyEnum);
  const bool is_ordered_pseudo_type = type.id == TypeId::AnyArray || type.id == TypeId::AnyEnum;
  const bool is_ordered = type.id >= TypeId::Record ? is_ordered_pseudo_type : has_ordering(type);
  return is_ordered ? kFirstBuiltinOid + static_cast<Oid>(type.id) : 0;
}

}  // namespace sluice
