#include "sql/binding/types/overloads.h"

#include <algorithm>
#include <functional>

#include "core/array.h"
#include "sql/binding/types/coercion.h"

namespace sluice::binding {
namespace {

using Positions = std::vector<std::size_t>;

bool is_unknown(Type type) { return type.is(TypeId::Unknown); }
bool is_polymorphic(Type type) { return type.id >= TypeId::Any; }

bool matches_exactly(Type argument, Type declared) {
  const bool any_record = declared.id == TypeId::Record && declared.detail == nullptr;
  return argument.same_base(declared) ||
         (any_record && argument.id == TypeId::Record && argument.is_array == declared.is_array);
}

bool accepts(std::span<const Type> arguments, const Signature& signature) {
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    if (!is_polymorphic(signature[index]) && !can_coerce(arguments[index], signature[index])) return false;
  }
  return Polymorphism::match(arguments, signature).has_value();
}

Positions exact_matches(std::span<const Type> arguments, std::span<const Signature> candidates) {
  Positions found;
  for (std::size_t index = 0; index < candidates.size(); ++index) {
    if (std::equal(arguments.begin(), arguments.end(), candidates[index].begin(), matches_exactly))
      found.push_back(index);
  }
  return found;
}

// Narrows the candidates that accept the arguments, rule by rule.
class Contest {
 public:
  Contest(std::span<const Type> arguments, std::span<const Signature> candidates)
      : arguments_(arguments), candidates_(candidates) {
    for (std::size_t index = 0; index < candidates.size(); ++index) {
      if (accepts(arguments, candidates[index])) remaining_.push_back(index);
    }
  }

  Positions run() {
    keep_most_matching(matches_exactly);
    keep_most_matching([](Type argument, Type declared) {
      return matches_exactly(argument, declared) ||
             (is_preferred(declared) && category_of(declared) == category_of(argument));
    });
    if (remaining_.size() > 1) choose_categories_of_unknowns();
    if (remaining_.size() > 1) assume_the_known_type();
    return remaining_;
  }

 private:
  Positions those(const std::function<bool(const Signature&)>& test) const {
    Positions kept;
    std::ranges::copy_if(remaining_, std::back_inserter(kept),
                         [&](std::size_t index) { return test(candidates_[index]); });
    return kept;
  }

  void keep_most_matching(bool (*matches)(Type argument, Type declared)) {
    const auto score = [&](const Signature& signature) {
      int count = 0;
      for (std::size_t index = 0; index < arguments_.size(); ++index) {
        if (!is_unknown(arguments_[index]) && matches(arguments_[index], signature[index])) ++count;
      }
      return count;
    };
    int best = 0;
    for (const std::size_t index : remaining_) best = std::max(best, score(candidates_[index]));
    remaining_ = those([&](const Signature& signature) { return score(signature) == best; });
  }

  // Strings if any candidate takes one there, or else the category that all take.
  std::optional<char> category_at(std::size_t position) const {
    const char first = category_of(candidates_[remaining_.front()][position]);
    bool agreed = true;
    for (const std::size_t index : remaining_) {
      const char category = category_of(candidates_[index][position]);
      if (category == 'S') return category;
      agreed = agreed && category == first;
    }
    return agreed ? std::optional(first) : std::nullopt;
  }

  void choose_categories_of_unknowns() {
    Positions kept = remaining_;
    for (std::size_t position = 0; position < arguments_.size(); ++position) {
      if (!is_unknown(arguments_[position])) continue;
      const std::optional<char> category = category_at(position);
      if (!category) return;
      const auto in_category = [&](const Signature& signature) {
        return category_of(signature[position]) == *category;
      };
      const auto preferred = [&](const Signature& signature) {
        return in_category(signature) && is_preferred(signature[position]);
      };
      const bool any_preferred = !those(preferred).empty();
      std::erase_if(kept, [&](std::size_t index) {
        return any_preferred ? !preferred(candidates_[index]) : !in_category(candidates_[index]);
      });
    }
    if (!kept.empty()) remaining_ = kept;
  }

  void assume_the_known_type() {
    const auto known = std::ranges::find_if_not(arguments_, is_unknown);
    const auto agrees = [&](Type type) { return is_unknown(type) || type.same_base(*known); };
    if (known == arguments_.end() || !std::ranges::all_of(arguments_, agrees)) return;
    const std::vector<Type> assumed(arguments_.size(), *known);
    const Positions kept = those([&](const Signature& signature) { return accepts(assumed, signature); });
    if (kept.size() == 1) remaining_ = kept;
  }

  std::span<const Type> arguments_;
  std::span<const Signature> candidates_;
  Positions remaining_;
};

}  // namespace

std::vector<std::size_t> best_overloads(std::span<const Type> arguments, std::span<const Signature> candidates) {
  Positions exact = exact_matches(arguments, candidates);
  return exact.empty() ? Contest(arguments, candidates).run() : exact;
}

std::vector<std::size_t> best_operators(std::span<const Type> operands, std::span<const Signature> candidates) {
  if (operands.size() == 2 && is_unknown(operands[0]) != is_unknown(operands[1])) {
    const Type known = operands[is_unknown(operands[0]) ? 1 : 0];
    Positions exact = exact_matches(Signature{known, known}, candidates);
    if (!exact.empty()) return exact;
  }
  return best_overloads(operands, candidates);
}

bool Polymorphism::add_element(Type element) {
  if (!element_) element_ = base_of(element);
  return element_->same_base(element) || (element_->id == TypeId::Record && can_coerce(element, *element_));
}

std::optional<Polymorphism> Polymorphism::match(std::span<const Type> arguments, const Signature& signature) {
  Polymorphism found;
  std::vector<Type> compatible;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const TypeId declared = signature[index].id;
    if (declared <= TypeId::Any) continue;
    std::optional<Type> element = arguments[index];
    if ((declared == TypeId::AnyArray || declared == TypeId::AnyCompatibleArray) && !is_unknown(*element)) {
      element = element_type_of(*element);
    }
    if (!element) return std::nullopt;
    if (declared >= TypeId::AnyCompatible) {
      compatible.push_back(*element);
    } else if (!is_unknown(*element) && !found.add_element(*element)) {
      return std::nullopt;
    }
  }
  for (const Type declared : signature) {
    if (declared.id == TypeId::AnyNonArray && found.element_ && element_type_of(*found.element_)) return std::nullopt;
    if (declared.id == TypeId::AnyEnum && !(found.element_ && found.element_->is(TypeId::Enum))) return std::nullopt;
  }
  if (compatible.empty()) return found;
  std::optional<std::size_t> mismatch;
  const Type common = base_of(common_type(compatible, mismatch));
  if (mismatch || !std::ranges::all_of(compatible, [&](Type type) { return can_coerce(type, common); })) {
    return std::nullopt;
  }
  found.compatible_ = common;
  return found;
}

Type Polymorphism::resolve(Type declared) const {
  if (declared.id <= TypeId::Any) return declared;
  const std::optional<Type>& element = declared.id >= TypeId::AnyCompatible ? compatible_ : element_;
  if (!element) {
    throw SqlError(SqlState::DatatypeMismatch, "could not determine polymorphic type because input has type unknown");
  }
  if (declared.id != TypeId::AnyArray && declared.id != TypeId::AnyCompatibleArray) return *element;
  if (element->is_array) {
    throw SqlError(SqlState::UndefinedObject, "could not find array type for data type {}", type_name(*element));
  }
  return array_of(*element);
}

}  // namespace sluice::binding
