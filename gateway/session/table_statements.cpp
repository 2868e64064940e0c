#include "gateway/session/statements.h"

namespace sluice {

Outcome run(const CopyToStatement&, Portal&) { throw unsupported("COPY TO"); }
Outcome run(const CopyFromStatement&, Portal&) { throw unsupported("COPY FROM"); }
Outcome run(const CreateTableStatement&, Portal&) { throw unsupported("CREATE TABLE"); }
Outcome run(const WriteStatement&, Portal&) { throw unsupported("writing"); }
Outcome run(const TruncateStatement&, Portal&) { throw unsupported("TRUNCATE"); }
Outcome run(const CreateIndexStatement&, Portal&) { throw unsupported("CREATE INDEX"); }
Outcome run(const DropStatement&, Portal&) { throw unsupported("DROP"); }

}  // namespace sluice
