#include "sql/literals.h"

#include "core/error.h"
#include "sql/literal_values.h"
#include "sql/parsing/lexer.h"

namespace sluice {

void scan_literals(std::string_view text, ScannedText& scanned) {
  scanned.shape.clear();
  scanned.literals.clear();
  std::size_t copied = 0;
  Lexer lexer(text);
  for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) {
    if (token.kind != TokenKind::Number && token.kind != TokenKind::String) continue;
    scanned.shape.append(text.substr(copied, token.offset - copied));
    // Neither byte occurs in UTF-8.
    scanned.shape += token.kind == TokenKind::Number ? '\xFE' : '\xFF';
    scanned.literals.push_back({token.text, token.offset});
    copied = token.offset + token.text.size();
  }
  scanned.shape.append(text.substr(copied));
}

LiteralGuard::LiteralGuard(std::span<const Literal> literals, const BoundQuery& query) : count_(literals.size()) {
  std::vector<bool> is_lifted(literals.size());
  for (const LiftedLiteral& lifted : query.lifted) {
    is_lifted[lifted.position] = true;
    const TypeId written_type = written_value(literals[lifted.position], lifted.negated).type().id;
    lifted_.push_back({lifted.position, lifted.negated, written_type, lifted.type});
  }
  for (std::size_t position = 0; position < literals.size(); ++position) {
    if (!is_lifted[position]) pinned_.push_back({position, std::string(literals[position].text)});
  }
}

bool LiteralGuard::match(std::span<const Literal> literals, const EvalContext& context,
                         std::vector<Value>& parameters) const {
  if (literals.size() != count_) return false;
  for (const Pinned& pinned : pinned_) {
    if (literals[pinned.position].text != pinned.text) return false;
  }
  const std::size_t before = parameters.size();
  const auto append = [&](const Lifted& lifted) {
    try {
      const Value written = written_value(literals[lifted.position], lifted.negated);
      if (written.type().id != lifted.written_type) return false;
      parameters.push_back(converted_value(written, lifted.type, context));
      return true;
    } catch (const SqlError&) {
      return false;  // binding the text reports it, with its position
    }
  };
  for (const Lifted& lifted : lifted_) {
    if (append(lifted)) continue;
    parameters.resize(before);
    return false;
  }
  return true;
}

}  // namespace sluice
