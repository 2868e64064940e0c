#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/type.h"

// PostgreSQL's rules for choosing among functions or operators of one name ("Type Conversion" in its manual).
namespace sluice::binding {

// The declared type for each argument of a call.
using Signature = std::vector<Type>;

// The positions of the candidates that fit best: none, the one to call, or several when the call is ambiguous.
std::vector<std::size_t> best_overloads(std::span<const Type> arguments, std::span<const Signature> candidates);
// The same for an operator, whose unknown operand is first taken to have the type of the other.
std::vector<std::size_t> best_operators(std::span<const Type> operands, std::span<const Signature> candidates);

// What the polymorphic types of a signature stand for in one call.
class Polymorphism {
 public:
  // nullopt when the arguments do not agree with each other or with the signature.
  static std::optional<Polymorphism> match(std::span<const Type> arguments, const Signature& signature);

  // Throws when only unknown arguments could tell.
  Type resolve(Type declared) const;

 private:
  bool add_element(Type element);

  std::optional<Type> element_;
  std::optional<Type> compatible_;
};

}  // namespace sluice::binding
