#include "sql/binding/hint_targets.h"

#include <algorithm>
#include <set>
#include <span>
#include <utility>

#include "core/error.h"

namespace sluice::binding {
namespace {

using Place = HintPlace::Kind;

bool is_open(const WrittenHint& written) { return written.hint.problem.empty(); }
bool covers(const HintPlace& place, std::size_t offset) { return offset >= place.begin && offset < place.end; }
bool has_targets(HintKind kind) {
  return kind != HintKind::Set && kind != HintKind::Cache && kind != HintKind::NoCache;
}

void add_tables(TableItems& tables, const TableItems& more) {
  tables.insert(tables.end(), more.begin(), more.end());
  std::ranges::sort(tables);
  tables.erase(std::unique(tables.begin(), tables.end()), tables.end());
}

// Finds the names of one hint among the items of one query block.
class NameMatcher {
 public:
  explicit NameMatcher(const std::vector<NamedItem>& items) : items_(items) {}

  // Returns why it could not, or nothing.
  std::string match(const WrittenHint& written, std::vector<HintTarget>& targets) {
    HintTarget whole = resolve({"", written.names});
    if (written.hint.kind != HintKind::JoinOrder) {
      targets = std::move(whole.parts);
      return problem_;
    }
    targets = {std::move(whole)};
    for (const NamedItem& item : items_) {
      if (!named_.contains(item.name)) fail("it does not name " + quoted(item.name));
    }
    return problem_;
  }

 private:
  void fail(const std::string& problem) {
    if (problem_.empty()) problem_ = problem;
  }

  HintTarget resolve(const NameTree& tree) {
    HintTarget target;
    for (const NameTree& part : tree.parts) {
      target.parts.push_back(resolve(part));
      add_tables(target.tables, target.parts.back().tables);
    }
    if (!tree.parts.empty()) return target;
    const auto has_name = [&](const NamedItem& item) { return item.name == tree.name; };
    const auto item = std::ranges::find_if(items_, has_name);
    if (item == items_.end()) {
      fail("the query block has no table or alias " + quoted(tree.name));
      return target;
    }
    if (std::any_of(item + 1, items_.end(), has_name)) fail(quoted(tree.name) + " is ambiguous");
    if (!named_.insert(tree.name).second) fail("it names " + quoted(tree.name) + " twice");
    if (item->tables.empty()) fail(quoted(tree.name) + " reads no table");
    return {item->tables};
  }

  const std::vector<NamedItem>& items_;
  std::set<std::string> named_;
  std::string problem_;
};

// Hints of one class exclude each other on the same tables.
HintKind class_of(HintKind kind) {
  switch (kind) {
    case HintKind::Preserve: return HintKind::JoinOrder;
    case HintKind::Partitioned: return HintKind::Replicated;
    case HintKind::MakeNotDependent: return HintKind::MakeDependent;
    case HintKind::MergeJoin:
    case HintKind::DependentJoin: return HintKind::NoUnnest;
    case HintKind::NoCache: return HintKind::Cache;
    default: return kind;
  }
}

bool conflict(const Hint& first, const Hint& second) {
  const auto same_tables = [](const HintTarget& left, const HintTarget& right) { return left.tables == right.tables; };
  return first.kind != HintKind::Set && class_of(first.kind) == class_of(second.kind) &&
         std::is_permutation(first.targets.begin(), first.targets.end(), second.targets.begin(), second.targets.end(),
                             same_tables);
}

std::string missing_target(const WrittenHint& written) {
  const Hint& hint = written.hint;
  if (!has_targets(hint.kind)) return {};
  if (hint.targets.empty() && !written.names.empty()) return "no query block has just these tables";
  if (hint.kind == HintKind::Preserve && (hint.targets.empty() || hint.targets.front().parts.empty())) {
    return "it belongs before a bracketed join";
  }
  return hint.targets.empty() || hint.targets.front().tables.empty() ? "what follows it reads no table" : "";
}

}  // namespace

HintTargets::HintTargets(const WrittenHints& written, std::string_view attached) : hints_(parse_hints(attached, {})) {
  if (written) hints_.insert(hints_.end(), written->begin(), written->end());
}

std::uint32_t HintTargets::add_table(int offset) {
  ++tables_;
  add_common_table_reference(offset, {tables_});
  return tables_;
}

void HintTargets::add_common_table_reference(int offset, const TableItems& tables) {
  if (!hints_.empty()) references_.push_back({static_cast<std::size_t>(offset), tables});
}

TableItems HintTargets::tables_since(std::size_t mark) const {
  std::set<std::uint32_t> tables;
  for (const Reference& reference : std::span(references_).subspan(mark))
    tables.insert(reference.tables.begin(), reference.tables.end());
  return {tables.begin(), tables.end()};
}

// Items arrive from the inside out, so a hint ends up with the largest one that follows it.
void HintTargets::add_from_item(std::size_t mark, const HintTarget& item) {
  const std::span<const Reference> inside = std::span(references_).subspan(mark);
  for (WrittenHint& written : hints_) {
    if (!is_open(written) || !written.names.empty() || !has_targets(written.hint.kind) || inside.empty()) continue;
    const auto is_covered = [&](const Reference& reference) { return covers(written.place, reference.offset); };
    if (!std::ranges::all_of(inside, is_covered)) continue;
    written.hint.targets = {written.hint.kind == HintKind::Preserve ? item : HintTarget{item.tables}};
  }
}

void HintTargets::add_block(int offset, const std::vector<NamedItem>& items) {
  for (WrittenHint& written : hints_) {
    const bool attached = written.place.kind == Place::Attached;
    if (!is_open(written) || written.names.empty() || !written.hint.targets.empty()) continue;
    if (!attached && written.place.begin != static_cast<std::size_t>(offset)) continue;
    std::vector<HintTarget> targets;
    const std::string problem = NameMatcher(items).match(written, targets);
    if (problem.empty()) written.hint.targets = std::move(targets);
    if (!attached) written.hint.problem = problem;
  }
}

void HintTargets::find_subquery(WrittenHint& written) const {
  written.hint.targets = {HintTarget{}};
  for (const Reference& reference : references_) {
    if (covers(written.place, reference.offset)) add_tables(written.hint.targets.front().tables, reference.tables);
  }
}

void HintTargets::add_nested(HintTargets& nested, int offset) {
  TableItems added;
  while (tables_ < nested.tables_) added.push_back(++tables_);
  if (offset >= 0) add_common_table_reference(offset, added);
  // What a policy reads belongs to its table, so that no hint can part the two.
  if (offset < 0 && !references_.empty()) add_tables(references_.back().tables, added);
  for (Hint& hint : nested.finish()) {
    hint.text.clear();  // the statement's author is not told of it
    if (hint.problem.empty() && has_targets(hint.kind)) nested_.push_back(std::move(hint));
  }
}

bool HintTargets::has(HintKind kind) const {
  return std::ranges::any_of(hints_,
                             [&](const WrittenHint& written) { return written.hint.kind == kind && is_open(written); });
}

std::vector<Hint> HintTargets::finish() {
  std::vector<Hint> hints;
  for (WrittenHint& written : hints_) {
    Hint& hint = written.hint;
    if (is_open(written) && written.names.empty() && applies_to_subquery(hint.kind)) find_subquery(written);
    if (is_open(written)) hint.problem = missing_target(written);
    for (Hint& earlier : hints) {
      if (is_open(written) && earlier.problem.empty() && hint.kind == HintKind::NoCache &&
          earlier.kind == HintKind::Cache)
        earlier.problem = "NOCACHE overrules it";
      if (is_open(written) && earlier.problem.empty() && conflict(earlier, hint))
        hint.problem = earlier.text + " came first";
    }
    if (!is_open(written)) hint.targets.clear();
    hints.push_back(std::move(hint));
  }
  for (const Hint& hint : nested_) {
    const auto overrules = [&](const Hint& earlier) { return earlier.problem.empty() && conflict(earlier, hint); };
    if (std::ranges::none_of(hints, overrules)) hints.push_back(hint);
  }
  return hints;
}

}  // namespace sluice::binding
