#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "core/array_shape.h"
#include "core/containers/codecs.h"
#include "core/containers/element_codec.h"
#include "core/error.h"
#include "core/scalar_text.h"
#include "core/text/ascii.h"

namespace sluice {
namespace {

Type element_type(Type type) { return element_type_of(type).value_or(type); }

// By byte, whether an element that holds it must be quoted.
constexpr auto kSpecialBytes = [] {
  std::array<bool, 256> special{};
  for (const unsigned char byte : std::string_view("\"\\{}, \t\n\r\v\f")) special[byte] = true;
  return special;
}();

bool is_null_word(std::string_view text) { return text.size() == 4 && equals_ignoring_case(text, "NULL"); }

std::size_t plain_prefix_bytes(std::string_view text) {
  return std::ranges::find_if(text, [](unsigned char byte) { return kSpecialBytes[byte]; }) - text.begin();
}

// Splits an array literal into its shape and the texts of its elements.
class ArrayLiteral {
 public:
  explicit ArrayLiteral(std::string_view input) : input_(input), rest_(input) {
    texts_.reserve(std::min<std::size_t>(input.size() / 2, kUsualElements));
    const std::vector<Dimension> declared = parse_bounds();
    if (!accept('{')) fail("Array value must start with \"{\" or dimension information.");
    parse_level(0);
    if (!trim_spaces(rest_).empty()) {
      fail("Junk after closing right brace.");
    }
    if (declared.empty()) return;
    const auto same_length = [](Dimension left, Dimension right) { return left.length == right.length; };
    if (!std::equal(declared.begin(), declared.end(), dimensions_.begin(), dimensions_.end(), same_length)) {
      fail("Specified array dimensions do not match array contents.");
    }
    dimensions_ = declared;
  }

  std::span<const Dimension> dimensions() const { return dimensions_; }
  std::vector<Element>& texts() { return texts_; }

 private:
  static constexpr std::int32_t kUnknownLength = -1;
  static constexpr std::size_t kUsualElements = 32;

  [[noreturn]] void fail(std::string detail) const {
    throw SqlError(SqlState::InvalidTextRepresentation, "malformed array literal: \"{}\"", input_)
        .with_detail(std::move(detail));
  }

  char peek() const {
    if (rest_.empty()) fail("Unexpected end of input.");
    return rest_[0];
  }

  char take() {
    const char byte = peek();
    rest_.remove_prefix(1);
    return byte;
  }

  bool accept(char wanted) {
    while (!rest_.empty() && absl::ascii_isspace(rest_[0])) rest_.remove_prefix(1);
    if (!rest_.starts_with(wanted)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::int32_t parse_bound() {
    if (rest_.starts_with('+')) rest_.remove_prefix(1);
    std::int32_t bound = 0;
    const auto parsed = std::from_chars(rest_.data(), rest_.data() + rest_.size(), bound);
    if (parsed.ec != std::errc()) fail("Missing array dimension value.");
    rest_.remove_prefix(parsed.ptr - rest_.data());
    return bound;
  }

  std::vector<Dimension> parse_bounds() {
    std::vector<Dimension> declared;
    while (accept('[')) {
      check_rank(declared.size() + 1);
      std::int32_t lower = 1;
      std::int32_t upper = parse_bound();
      if (peek() == ':') {
        take();
        lower = std::exchange(upper, parse_bound());
      }
      if (take() != ']') fail("Missing \"]\" after array dimensions.");
      if (upper < lower) throw SqlError(SqlState::ArraySubscriptError, "upper bound cannot be less than lower bound");
      const std::int64_t length = std::min<std::int64_t>(std::int64_t{upper} - lower + 1, kMaxArrayElements + 1);
      declared.push_back({static_cast<std::int32_t>(length), lower});
    }
    if (!declared.empty() && !accept('=')) fail("Missing \"=\" after array dimensions.");
    return declared;
  }

  // After the opening brace.
  void parse_level(std::size_t depth) {
    constexpr std::string_view kRagged = "Multidimensional arrays must have sub-arrays with matching dimensions.";
    check_rank(depth + 1);
    if (depth == dimensions_.size()) {
      if (!texts_.empty()) fail(std::string(kRagged));
      dimensions_.push_back({kUnknownLength});
    }
    std::int32_t length = 0;
    for (; !accept('}'); ++length) {
      if (length > 0 && !accept(',')) fail(rest_.empty() ? "Unexpected end of input." : "Unexpected array element.");
      if (accept('{')) {
        parse_level(depth + 1);
      } else if (depth + 1 == dimensions_.size()) {
        texts_.push_back(accept('"') ? parse_quoted() : parse_bare());
      } else {
        fail(std::string(kRagged));
      }
    }
    if (length == 0 && depth > 0) fail("Unexpected \"}\" character.");
    std::int32_t& known = dimensions_[depth].length;
    if (known != kUnknownLength && known != length) fail(std::string(kRagged));
    known = length;
  }

  Element parse_quoted() {
    text_.clear();
    for (char byte = take(); byte != '"'; byte = take()) text_ += byte == '\\' ? take() : byte;
    return Datum::of(arena_.store(text_));
  }

  Element parse_bare() {
    const std::string_view plain = rest_.substr(0, plain_prefix_bytes(rest_));
    const std::string_view after = rest_.substr(plain.size());
    if (plain.empty() || !(after.starts_with(',') || after.starts_with('}'))) return parse_spaced_or_escaped();
    rest_ = after;
    return is_null_word(plain) ? Element() : Datum::of(plain);
  }

  Element parse_spaced_or_escaped() {
    text_.clear();
    std::size_t significant = 0;
    bool escaped = false;
    while (text_.empty() || (peek() != ',' && peek() != '}')) {
      const char byte = take();
      if (byte == '{' || byte == '}' || byte == '"' || byte == ',') {
        fail(fmt::format("Unexpected \"{}\" character.", byte));
      }
      escaped |= byte == '\\';
      text_ += byte == '\\' ? take() : byte;
      if (!absl::ascii_isspace(byte)) significant = text_.size();
    }
    text_.resize(significant);
    if (!escaped && is_null_word(text_)) return std::nullopt;
    return Datum::of(arena_.store(text_));
  }

  std::string_view input_;
  std::string_view rest_;
  std::vector<Dimension> dimensions_;
  std::vector<Element> texts_;
  std::string text_;
  Arena arena_;
};

Datum read_array(std::string_view input, Type type, const EvalContext& context, Arena& arena) {
  ArrayLiteral literal(input);
  const Codec::Reader read = codec_for(type.element()).read_text;
  Arena scratch;
  for (Element& element : literal.texts()) {
    if (element) element = read(element->as<std::string_view>(), type.element(), context, scratch);
  }
  return Datum::of(make_array(arena, type.element(), literal.texts(), literal.dimensions()));
}

// Quotes the end of `out`, from `start` on, if an array's element needs it.
void quote_element(std::string& out, std::size_t start) {
  const std::string_view written = std::string_view(out).substr(start);
  if (!written.empty() && plain_prefix_bytes(written) == written.size() && !is_null_word(written)) return;
  const std::string text(written);
  out.resize(start);
  out += '"';
  for (const char byte : text) {
    if (byte == '"' || byte == '\\') out += '\\';
    out += byte;
  }
  out += '"';
}

struct ArrayPrinter {
  ArrayView array;
  Type type;
  const EvalContext& context;
  std::string& out;
  Codec::Writer write = codec_for(type).write_text;
  Arena scratch{};
  std::size_t next = 0;

  void print_element() {
    const std::size_t start = out.size();
    if (const Element element = array.at(next++, scratch)) {
      write(*element, type, context, out);
      if (!is_integer(type)) quote_element(out, start);
    } else {
      out += "NULL";
    }
  }

  void print_level(std::size_t depth) {
    out += '{';
    const std::int32_t length = array.rank() == 0 ? 0 : array.dimension(depth).length;
    for (std::int32_t i = 0; i < length; ++i) {
      if (i > 0) out += ',';
      depth + 1 < array.rank() ? print_level(depth + 1) : print_element();
    }
    out += '}';
  }
};

void write_array(Datum datum, Type type, const EvalContext& context, std::string& out) {
  const ArrayView array = view_array(datum, type);
  for (std::size_t i = 0; i < array.rank(); ++i) {
    if (array.dimension(i).lower_bound == 1) continue;
    append_bounds(array, out);
    out += '=';
    break;
  }
  ArrayPrinter{array, type.element(), context, out}.print_level(0);
}

Datum read_binary_array(std::string_view input, Type type, const EvalContext& context, Arena& arena) {
  BigEndianReader reader(input);
  const auto rank = reader.read<std::int32_t>();
  if (rank < 0) throw SqlError(SqlState::InvalidBinaryRepresentation, "invalid number of dimensions: {}", rank);
  check_rank(rank);
  if (reader.read<std::uint32_t>() > 1) throw SqlError(SqlState::InvalidBinaryRepresentation, "invalid array flags");
  const Type of_elements = element_type(type);
  check_binary_type(reader.read<Oid>(), of_elements);
  std::vector<Dimension> dimensions(rank);
  for (Dimension& dimension : dimensions) dimension = {reader.read<std::int32_t>(), reader.read<std::int32_t>()};
  Arena scratch;
  std::vector<Element> elements;
  const std::size_t count = element_count(dimensions);
  elements.reserve(std::min(count, reader.rest().size() / sizeof(std::int32_t)));
  while (elements.size() < count) elements.push_back(read_binary_element(reader, of_elements, context, scratch));
  reader.expect_end();
  return Datum::of(make_array(arena, of_elements, elements, dimensions));
}

void write_binary_array(Datum datum, Type type, const EvalContext& context, std::string& out) {
  const ArrayView array = view_array(datum, type);
  const Type of_elements = element_type(type);
  const std::size_t rank = type.is_array ? array.rank() : 1;
  append_big_endian<std::uint32_t>(out, rank);
  const std::size_t null_flag = out.size();
  append_big_endian<std::uint32_t>(out, 0);
  append_big_endian<Oid>(out, oid_of(of_elements));
  for (std::size_t i = 0; i < rank; ++i) {
    const Dimension dimension = type.is_array ? array.dimension(i) : Dimension{static_cast<int>(array.size()), 0};
    append_big_endian<std::int32_t>(out, dimension.length);
    append_big_endian<std::int32_t>(out, dimension.lower_bound);
  }
  Arena scratch;
  for (std::size_t i = 0; i < array.size(); ++i) {
    const Element element = array.at(i, scratch);
    if (!element) store_big_endian<std::uint32_t>(&out[null_flag], 1);
    write_binary_element(element, of_elements, context, out);
  }
}

Datum read_vector(std::string_view input, Type type, const EvalContext& context, Arena& arena) {
  constexpr std::string_view kSpace = " \t\n\r\f\v";
  const Type number = element_type(type);
  std::vector<Element> elements;
  for (std::size_t start = input.find_first_not_of(kSpace); start != std::string_view::npos;) {
    const std::size_t end = input.find_first_of(kSpace, start);
    elements.emplace_back(codec_for(number).read_text(input.substr(start, end - start), number, context, arena));
    start = input.find_first_not_of(kSpace, end);
  }
  const Dimension from_zero{static_cast<std::int32_t>(elements.size()), 0};
  return Datum::of(make_array(arena, number, elements, {&from_zero, 1}));
}

void write_vector(Datum datum, Type type, const EvalContext& /*context*/, std::string& out) {
  const ArrayView array = view_array(datum, type);
  Arena scratch;
  for (std::size_t i = 0; i < array.size(); ++i) {
    if (i > 0) out += ' ';
    append_integer(array.at(i, scratch).value_or(Datum()).as<std::int64_t>(), out);
  }
}

}  // namespace

const Codec kArrayCodec{read_array, write_array, read_binary_array, write_binary_array};
const Codec kVectorCodec{read_vector, write_vector, read_binary_array, write_binary_array};

}  // namespace sluice
