#include "core/text/encoding.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <iconv.h>

#include <cstdint>
#include <iterator>
#include <map>
#include <memory>
#include <utility>

#include "core/text/east_asian.h"
#include "core/text/utf8.h"

namespace sluice {
namespace {

struct EncodingInfo {
  std::string_view name;
  const char* charset;       // iconv's name, where its mapping is PostgreSQL's, or east_asian.h makes it so
  std::string_view aliases;  // each between spaces
};

// In the order of their numbers.
constexpr EncodingInfo kEncodings[] = {
    {"SQL_ASCII", "UTF-8", ""},
    {"EUC_JP", "EUC-JP-MS", ""},
    {"EUC_CN", "EUC-CN", ""},
    {"EUC_KR", "EUC-KR", ""},
    {"EUC_TW", nullptr, ""},
    {"EUC_JIS_2004", nullptr, ""},
    {"UTF8", "UTF-8", " unicode "},
    {"MULE_INTERNAL", nullptr, ""},
    {"LATIN1", "ISO-8859-1", " iso88591 "},
    {"LATIN2", "ISO-8859-2", " iso88592 "},
    {"LATIN3", "ISO-8859-3", " iso88593 "},
    {"LATIN4", "ISO-8859-4", " iso88594 "},
    {"LATIN5", "ISO-8859-9", " iso88599 "},
    {"LATIN6", "ISO-8859-10", " iso885910 "},
    {"LATIN7", "ISO-8859-13", " iso885913 "},
    {"LATIN8", "ISO-8859-14", " iso885914 "},
    {"LATIN9", "ISO-8859-15", " iso885915 "},
    {"LATIN10", "ISO-8859-16", " iso885916 "},
    {"WIN1256", "CP1256", " windows1256 "},
    {"WIN1258", "CP1258", " windows1258 abc tcvn tcvn5712 vscii "},
    {"WIN866", "CP866", " windows866 alt "},
    {"WIN874", "CP874", " windows874 "},
    {"KOI8R", "KOI8-R", " koi8 "},
    {"WIN1251", "CP1251", " windows1251 win "},
    {"WIN1252", "CP1252", " windows1252 "},
    {"ISO_8859_5", "ISO-8859-5", ""},
    {"ISO_8859_6", "ISO-8859-6", ""},
    {"ISO_8859_7", "ISO-8859-7", ""},
    {"ISO_8859_8", "ISO-8859-8", ""},
    {"WIN1250", "CP1250", " windows1250 "},
    {"WIN1253", "CP1253", " windows1253 "},
    {"WIN1254", "CP1254", " windows1254 "},
    {"WIN1255", "CP1255", " windows1255 "},
    {"WIN1257", "CP1257", " windows1257 "},
    {"KOI8U", "KOI8-U", ""},
    {"SJIS", "CP932", " shiftjis mskanji win932 windows932 "},
    {"BIG5", nullptr, " win950 windows950 "},
    {"GBK", "GBK", " win936 windows936 "},
    {"UHC", "UHC", " win949 windows949 "},
    {"GB18030", nullptr, ""},
    {"JOHAB", nullptr, ""},
    {"SHIFT_JIS_2004", nullptr, ""},
};

const EncodingInfo* info_of(Encoding encoding) {
  const auto index = static_cast<std::size_t>(encoding);
  return index < std::size(kEncodings) ? &kEncodings[index] : nullptr;
}

// iconv joins their letters with the marks that follow, and splits the letters that they lack. PostgreSQL does neither.
bool has_combining_marks(Encoding encoding) {
  constexpr Encoding kWin1258{19};
  constexpr Encoding kWin1255{32};
  return encoding == kWin1255 || encoding == kWin1258;
}

std::string simplified(std::string_view name) {
  std::string letters;
  for (const char byte : name) {
    if (absl::ascii_isalnum(byte)) letters += absl::ascii_tolower(byte);
  }
  return letters;
}

std::string in_hex(std::string_view bytes) {
  std::string shown;
  for (const char byte : bytes) {
    shown += fmt::format("{}0x{:02x}", shown.empty() ? "" : " ", static_cast<unsigned char>(byte));
  }
  return shown;
}

iconv_t converter(Encoding from, Encoding to) {
  using Handle = std::unique_ptr<void, decltype(&iconv_close)>;
  thread_local std::map<std::pair<Encoding, Encoding>, Handle> opened;
  if (const auto found = opened.find({from, to}); found != opened.end()) return found->second.get();
  if (can_convert(from) && can_convert(to)) {
    iconv_t handle = iconv_open(info_of(to)->charset, info_of(from)->charset);
    if (reinterpret_cast<std::intptr_t>(handle) != -1) {
      return opened.emplace(std::pair(from, to), Handle(handle, iconv_close)).first->second.get();
    }
  }
  throw unsupported(fmt::format("conversion between {} and {}", name_of(from), name_of(to)));
}

SqlError untranslatable(std::string_view character, Encoding from, Encoding to) {
  return {SqlState::UntranslatableCharacter,
          R"(character with byte sequence {} in encoding "{}" has no equivalent in encoding "{}")", in_hex(character),
          name_of(from), name_of(to)};
}

// Appends as much as iconv can convert, and returns the rest.
std::string_view append_converted(std::string_view input, Encoding from, Encoding to, std::string& out) {
  std::size_t room = input.size() * (to == Encoding::Utf8 ? 3 : 2);
  out.resize(out.size() + room);
  char* source = const_cast<char*>(input.data());
  char* target = out.data() + out.size() - room;
  std::size_t unread = input.size();
  iconv(converter(from, to), &source, &unread, &target, &room);
  // It holds a letter back for a mark that may follow.
  if (has_combining_marks(from)) iconv(converter(from, to), nullptr, nullptr, &target, &room);
  out.resize(out.size() - room);
  return {source, unread};
}

char32_t first_character(std::string_view text) {
  std::size_t position = 0;
  return next_character(text, position);
}

void append_decoded(std::string_view character, Encoding from, std::string& out) {
  if (is_east_asian(from) && !is_well_formed(from, character)) throw invalid_bytes(character, from);
  if (const std::optional<char32_t> added = added_character(from, character)) return append_character(*added, out);
  const std::size_t start = out.size();
  const bool is_mapped = append_converted(character, from, Encoding::Utf8, out).empty() &&
                         count_characters(std::string_view(out).substr(start)) == 1 &&
                         maps_to_unicode(from, character, first_character(std::string_view(out).substr(start)));
  if (!is_mapped) throw untranslatable(character, from, Encoding::Utf8);
}

void append_encoded(std::string_view character, Encoding to, std::string& out) {
  const char32_t code_point = first_character(character);
  const std::size_t start = out.size();
  if (const std::optional<std::string> code = preferred_code(to, code_point)) {
    out += *code;
  } else if (maps_from_unicode(to, code_point)) {
    append_converted(character, Encoding::Utf8, to, out);
  }
  std::string decoded;
  if (has_combining_marks(to) && out.size() == start + 1)
    append_converted(std::string_view(out).substr(start), to, Encoding::Utf8, decoded);
  if (out.size() == start || (has_combining_marks(to) && decoded != character))
    throw untranslatable(character, Encoding::Utf8, to);
}

std::string convert_by_character(std::string_view input, Encoding from, Encoding to) {
  const bool decodes = to == Encoding::Utf8;
  std::string out;
  while (!input.empty()) {
    const char first = input.front();
    const std::string_view character = input.substr(0, decodes ? encoded_bytes(from, first) : character_bytes(first));
    if (absl::ascii_isascii(first)) {
      out += first;
    } else {
      decodes ? append_decoded(character, from, out) : append_encoded(character, to, out);
    }
    input.remove_prefix(character.size());
  }
  return out;
}

// One of the two encodings is UTF-8.
std::string convert(std::string_view input, Encoding from, Encoding to) {
  if (is_ascii(input)) return std::string(input);
  const Encoding other = from == Encoding::Utf8 ? to : from;
  if (is_east_asian(other) || has_combining_marks(other)) return convert_by_character(input, from, to);
  std::string out;
  const std::string_view rest = append_converted(input, from, to, out);
  if (!rest.empty())
    throw untranslatable(rest.substr(0, from == Encoding::Utf8 ? character_bytes(rest.front()) : 1), from, to);
  return out;
}

bool needs_no_conversion(Encoding encoding) { return encoding == Encoding::Utf8 || encoding == Encoding::SqlAscii; }

}  // namespace

std::optional<Encoding> find_encoding(std::string_view name) {
  static const auto by_name = [] {
    absl::flat_hash_map<std::string, Encoding> names;
    for (const EncodingInfo& info : kEncodings) {
      const auto encoding = static_cast<Encoding>(&info - kEncodings);
      names.emplace(simplified(info.name), encoding);
      for (const auto alias : absl::StrSplit(std::string(info.aliases), ' ', absl::SkipEmpty()))
        names.emplace(alias, encoding);
    }
    return names;
  }();
  const auto found = by_name.find(simplified(name));
  return found == by_name.end() ? std::nullopt : std::optional(found->second);
}

std::string_view name_of(Encoding encoding) { return info_of(encoding) != nullptr ? info_of(encoding)->name : ""; }

bool can_convert(Encoding encoding) { return info_of(encoding) != nullptr && info_of(encoding)->charset != nullptr; }

std::string to_utf8(std::string_view bytes, Encoding from) {
  if (needs_no_conversion(from)) {
    check_utf8(bytes);
    return std::string(bytes);
  }
  if (const std::size_t zero = bytes.find('\0'); zero != std::string_view::npos) {
    throw invalid_bytes(bytes.substr(zero, 1), from);
  }
  return convert(bytes, from, Encoding::Utf8);
}

std::string from_utf8(std::string_view text, Encoding to) {
  return needs_no_conversion(to) ? std::string(text) : convert(text, Encoding::Utf8, to);
}

SqlError invalid_bytes(std::string_view character, Encoding encoding) {
  return {SqlState::CharacterNotInRepertoire, R"(invalid byte sequence for encoding "{}": {})", name_of(encoding),
          in_hex(character)};
}

}  // namespace sluice
