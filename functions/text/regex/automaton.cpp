// Builds the automaton of a pattern. simulation.cpp runs it.

#include "functions/text/regex/automaton.h"

#include <algorithm>
#include <utility>

#include "core/text/strings.h"

namespace sluice::regex {
namespace {

using Kind = Node::Kind;

constexpr std::size_t kMaxWork = 500'000;
// These two bound the depth of recursion.
constexpr std::size_t kMaxSequencedParts = 2000;
constexpr int kMaxCopyNesting = 8;

// No match of `node` has more bytes.
std::size_t longest_match(const Node& node) {
  if (node.kind == Kind::Set) return 4;
  std::size_t bytes = 0;
  for (const Node& child : node.children) bytes += longest_match(child);
  return node.max == kUnbounded ? kMaxValueBytes : std::min(bytes * node.max, kMaxValueBytes);
}

}  // namespace

Automaton::Automaton(const Syntax& syntax)
    : collation_(syntax.options.collation), groups_(syntax.groups + 1), states_(1), root_{} {
  note_groups(syntax.root);
  root_ = compile_part(syntax.root, 0);
}

void Automaton::note_groups(const Node& node) {
  if (node.kind == Kind::Group) groups_[node.group] = &node;
  for (const Node& child : node.children) note_groups(child);
}

StateIndex Automaton::add(const Node* test, StateIndex next, StateIndex other) {
  states_.push_back({test, next, other});
  return static_cast<StateIndex>(states_.size() - 1);
}

// Builds from the end backwards: returns the entry of states that lead to `next`.
StateIndex Automaton::compile(const Node& node, StateIndex next) {
  if (++work_ > kMaxWork) throw too_complex();
  switch (node.kind) {
    case Kind::Set: return add(&node, next);
    case Kind::Assert: return copies_ > 0 ? next : add(&node, next);
    case Kind::Group:
    case Kind::Sequence:
      for (auto child = node.children.rbegin(); child != node.children.rend(); ++child) next = compile(*child, next);
      return next;
    case Kind::Alternatives: {
      StateIndex entry = 0;
      for (const Node& child : node.children) entry = add(nullptr, compile(child, next), entry);
      return entry;
    }
    case Kind::Repeat: return compile_repeat(node.children[0], node.min, node.max, next);
    case Kind::BackReference: {
      if (groups_[node.group] == nullptr) return 0;
      if (++copies_ > kMaxCopyNesting) throw too_complex();
      const StateIndex entry = compile_repeat(*groups_[node.group], node.min, node.max, next);
      --copies_;
      return entry;
    }
    case Kind::Lookaround: break;
  }
  if (copies_ > 0) return next;
  const StateIndex exit = add(nullptr, 0);
  const Fragment inner{compile(node.children[0], exit), exit};
  const StateIndex entry = add(&node, next);
  states_[entry].inner = inner;
  states_[entry].reach = longest_match(node);
  return entry;
}

StateIndex Automaton::compile_repeat(const Node& body, int min, int max, StateIndex next) {
  StateIndex entry = next;
  if (max == kUnbounded) {
    const StateIndex loop = add(nullptr, 0, next);
    const StateIndex again = compile(body, loop);
    states_[loop].next = again;
    entry = min-- > 0 ? again : loop;
  }
  for (int optional = max - std::max(min, 0); optional > 0; --optional)
    entry = add(nullptr, compile(body, entry), next);
  for (; min > 0; --min) entry = compile(body, entry);
  return entry;
}

Part Automaton::compile_part(const Node& node, StateIndex next) {
  if (++work_ > kMaxWork) throw too_complex();
  const StateIndex exit = add(nullptr, next);
  Part part{Part::Kind::Plain, {exit, exit}, node.traits, &node};
  if (!node.traits.involves_groups() || node.kind == Kind::BackReference) {
    if (node.kind == Kind::BackReference) part.kind = Part::Kind::BackReference;
    part.fragment.entry = compile(node, exit);
  } else if (node.kind == Kind::Sequence) {
    compile_sequence(part);
  } else if (node.kind == Kind::Repeat) {
    compile_iteration(part);
  } else {
    part.kind = node.kind == Kind::Group ? Part::Kind::Group : Part::Kind::Alternatives;
    part.fragment.entry = 0;
    for (const Node& child : node.children) {
      part.children.push_back(compile_part(child, exit));
      part.fragment.entry = add(nullptr, part.children.back().fragment.entry, part.fragment.entry);
    }
  }
  return part;
}

// Neighbours that have no groups and agree in their preference take their share of a match together.
void Automaton::compile_sequence(Part& part) {
  struct Run {
    std::size_t first;
    std::size_t end;
    Traits traits;
  };
  const std::vector<Node>& nodes = part.node->children;
  std::vector<Run> runs;
  bool open = false;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    Traits joined = open ? runs.back().traits : Traits{};
    joined.append(nodes[i].traits);
    const bool alone = joined.is_mixed() || joined.involves_groups();
    if (open && !alone) {
      runs.back() = {runs.back().first, i + 1, joined};
    } else {
      runs.push_back({i, i + 1, nodes[i].traits});
    }
    open = !alone;
  }
  if ((sequenced_parts_ += runs.size()) > kMaxSequencedParts) throw too_complex();

  part.kind = Part::Kind::Sequence;
  StateIndex& entry = part.fragment.entry;
  for (auto run = runs.rbegin(); run != runs.rend(); ++run) {
    Part child = compile_part(nodes[run->end - 1], entry);
    for (std::size_t i = run->end - 1; i > run->first; --i) {
      child.fragment.entry = compile(nodes[i - 1], child.fragment.entry);
    }
    child.traits = run->traits;
    entry = child.fragment.entry;
    part.children.push_back(std::move(child));
  }
  std::reverse(part.children.begin(), part.children.end());
}

void Automaton::compile_iteration(Part& part) {
  const Node& node = *part.node;
  const Node& body = node.children[0];
  if (node.min == 0 || (body.traits.has_back_reference && node.max != 1)) {
    part.kind = Part::Kind::Iteration;
    part.fragment.entry = compile(node, part.fragment.exit);
    part.children.push_back(compile_part(body, 0));
    return;
  }
  // Only the last round sets groups, so x{m,n} is x{m-1,n-1} and then x.
  Part last = compile_part(body, part.fragment.exit);
  const StateIndex middle = add(nullptr, last.fragment.entry);
  part.kind = Part::Kind::Sequence;
  part.fragment.entry = compile_repeat(body, node.min - 1, node.max == kUnbounded ? kUnbounded : node.max - 1, middle);
  part.children.push_back({Part::Kind::Plain, {part.fragment.entry, middle}, Traits::of(node.traits.preference)});
  part.children.push_back(std::move(last));
}

}  // namespace sluice::regex
