#include "core/json/jsonb.h"

#include <algorithm>
#include <utility>

#include "core/numeric/numeric.h"
#include "core/packed_offsets.h"
#include "core/text/strings.h"

namespace sluice {
namespace {

bool key_before(std::string_view left, std::string_view right) {
  return left.size() != right.size() ? left.size() < right.size() : left < right;
}

void append_value(Jsonb value, JsonLayout layout, std::size_t depth, std::string& out) {
  if (value.kind() == JsonKind::String) {
    append_json_string(value.scalar(), out);
    return;
  }
  if (!is_container(value.kind())) {
    out += value.scalar();
    return;
  }
  const JsonNesting level;
  const bool is_object = value.kind() == JsonKind::Object;
  const bool indented = layout == JsonLayout::Indented;
  const auto start_line = [&](std::size_t indent) {
    check_value_size(out.size());
    if (indented) out.append("\n").append(4 * indent, ' ');
  };
  out += is_object ? '{' : '[';
  for (std::size_t i = 0; i < value.size(); ++i) {
    if (i > 0) out += indented ? "," : ", ";
    start_line(depth + 1);
    if (is_object) {
      append_json_string(value.key_at(i), out);
      out += ": ";
    }
    append_value(is_object ? value.value_at(i) : value.child(i), layout, depth + 1, out);
  }
  start_line(depth);
  out += is_object ? '}' : ']';
}

}  // namespace

Jsonb Jsonb::null() { return Jsonb({"null\0", 5}); }
Jsonb Jsonb::of(bool value) { return Jsonb(value ? "true\3" : "false\3"); }
static_assert(static_cast<int>(JsonKind::Null) == 0 && static_cast<int>(JsonKind::Boolean) == 3);

NumericValue Jsonb::number(Arena& arena) const { return numeric_from_text(scalar(), arena); }

std::string_view Jsonb::text(Arena& arena) const {
  if (!is_container(kind())) return scalar();
  std::string out;
  append_jsonb_text(*this, out);
  return arena.store(out);
}

std::size_t Jsonb::child_count() const { return load_offset(&bytes_.back() - kOffsetBytes, 0); }

std::size_t Jsonb::size() const { return kind() == JsonKind::Object ? child_count() / 2 : child_count(); }

Jsonb Jsonb::child(std::size_t index) const {
  const char* ends = &bytes_.back() - (child_count() + 1) * kOffsetBytes;
  const std::size_t start = index == 0 ? 0 : load_offset(ends, index - 1);
  return Jsonb({bytes_.data() + start, load_offset(ends, index) - start});
}

std::optional<Jsonb> Jsonb::element(std::size_t index) const {
  if (index >= size()) return std::nullopt;
  return child(index);
}

std::optional<Jsonb> Jsonb::member(std::string_view key) const {
  for (std::size_t low = 0, high = size(); low < high;) {
    const std::size_t middle = (low + high) / 2;
    const std::string_view found = key_at(middle);
    if (found == key) return value_at(middle);
    if (key_before(found, key)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return std::nullopt;
}

void JsonbBuilder::end_value(JsonKind kind) {
  bytes_ += static_cast<char>(kind);
  check_value_size(bytes_.size());
  ends_.push_back(bytes_.size());
}

void JsonbBuilder::add(Jsonb value) {
  bytes_ += value.scalar();
  end_value(value.kind());
}

void JsonbBuilder::add_string(std::string_view text) {
  bytes_ += text;
  end_value(JsonKind::String);
}

void JsonbBuilder::add_number(std::string_view json_number) {
  constexpr std::size_t kShortNumber = 100;
  const bool has_exponent = std::any_of(json_number.begin(), json_number.end(), [](char byte) { return byte > '9'; });
  if (has_exponent || json_number.starts_with("-0") || json_number.size() > kShortNumber) {
    Arena scratch;
    append_numeric_text(numeric_from_text(json_number, scratch), bytes_);
  } else {
    bytes_ += json_number;
  }
  end_value(JsonKind::Number);
}

void JsonbBuilder::open(JsonKind container) { open_.push_back({container, bytes_.size(), ends_.size()}); }

void JsonbBuilder::sort_members(const Container& object) {
  struct Member {
    std::string_view key;
    std::string_view bytes;  // of the key and the value
  };
  thread_local std::vector<Member> members;
  members.clear();
  for (std::size_t i = object.first_child, start = object.start; i < ends_.size(); start = ends_[i + 1], i += 2) {
    members.push_back({{&bytes_[start], ends_[i] - start - 1}, {&bytes_[start], ends_[i + 1] - start}});
  }
  const auto out_of_order = [](const Member& left, const Member& right) { return !key_before(left.key, right.key); };
  if (std::adjacent_find(members.begin(), members.end(), out_of_order) == members.end()) return;

  std::sort(members.begin(), members.end(), [](const Member& left, const Member& right) {
    return left.key == right.key ? left.key.data() < right.key.data() : key_before(left.key, right.key);
  });
  std::string sorted;
  sorted.reserve(bytes_.size() - object.start);
  ends_.resize(object.first_child);
  for (std::size_t i = 0; i < members.size(); ++i) {
    if (i + 1 < members.size() && members[i].key == members[i + 1].key) continue;
    ends_.push_back(object.start + sorted.size() + members[i].key.size() + 1);
    sorted += members[i].bytes;
    ends_.push_back(object.start + sorted.size());
  }
  bytes_.replace(object.start, std::string::npos, sorted);
}

void JsonbBuilder::close() {
  const Container container = open_.back();
  open_.pop_back();
  if (container.kind == JsonKind::Object) sort_members(container);
  const std::size_t count = ends_.size() - container.first_child;
  const std::size_t table = bytes_.size();
  bytes_.resize(table + (count + 1) * kOffsetBytes);
  for (std::size_t i = 0; i < count; ++i) {
    store_offset(&bytes_[table], i, ends_[container.first_child + i] - container.start);
  }
  store_offset(&bytes_[table], count, count);
  ends_.resize(container.first_child);
  end_value(container.kind);
}

std::string_view JsonbBuilder::finish(Arena& arena) {
  const std::string_view stored = arena.store(bytes_);
  bytes_.clear();
  ends_.clear();
  constexpr std::size_t kKeptBytes = std::size_t{64} << 10U;
  if (bytes_.capacity() > kKeptBytes) {
    bytes_.shrink_to_fit();
    ends_.shrink_to_fit();
  }
  return stored;
}

JsonbBuilder& JsonbBuilder::reused() {
  thread_local JsonbBuilder builder;
  builder.bytes_.clear();
  builder.ends_.clear();
  builder.open_.clear();
  return builder;
}

std::string_view jsonb_from_text(std::string_view text, Arena& arena) {
  JsonbBuilder& builder = JsonbBuilder::reused();
  parse_json(text, builder);
  return builder.finish(arena);
}

void append_jsonb_text(Jsonb value, std::string& out, JsonLayout layout) { append_value(value, layout, 0, out); }

int compare_jsonb(Jsonb left, Jsonb right) {
  if (left.kind() != right.kind()) return left.kind() < right.kind() ? -1 : 1;
  if (left.kind() == JsonKind::Number) {
    Arena scratch;
    return numeric_compare(left.number(scratch), right.number(scratch));
  }
  if (!is_container(left.kind())) return left.scalar().compare(right.scalar());
  if (left.size() != right.size()) return left.size() < right.size() ? -1 : 1;
  const JsonNesting level;
  for (std::size_t i = 0; i < left.child_count(); ++i) {
    if (const int order = compare_jsonb(left.child(i), right.child(i)); order != 0) return order;
  }
  return 0;
}

}  // namespace sluice
