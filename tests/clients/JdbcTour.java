import java.sql.*;
import java.util.*;

/** Does what a BI tool does through pgJDBC, and prints what it sees. Arguments: URL, user, password, endless query. */
public class JdbcTour {
  static void print(String label, ResultSet rows, String... columns) throws SQLException {
    while (rows.next()) {
      StringBuilder line = new StringBuilder(label);
      for (String column : columns) line.append(" ").append(rows.getString(column));
      System.out.println(line);
    }
  }

  static void browse(DatabaseMetaData meta) throws SQLException {
    print("schema", meta.getSchemas(null, "pg"), "TABLE_SCHEM");
    print("kind", meta.getTableTypes(), "TABLE_TYPE");
    for (String schema : List.of("pg", "my")) {
      print("table", meta.getTables(null, schema, "%", new String[] {"TABLE", "VIEW"}), "TABLE_NAME", "TABLE_TYPE", "REMARKS");
      print("column", meta.getColumns(null, schema, "%s", "%"), "TABLE_NAME", "COLUMN_NAME", "DATA_TYPE", "TYPE_NAME",
          "COLUMN_SIZE", "DECIMAL_DIGITS", "NULLABLE", "ORDINAL_POSITION", "REMARKS");
      print("function", meta.getFunctions(null, schema, "%"), "FUNCTION_NAME");
      print("procedure", meta.getProcedures(null, schema, "%"), "PROCEDURE_NAME");
      print("type", meta.getUDTs(null, schema, "%", new int[] {Types.DISTINCT}), "TYPE_NAME");
    }
    print("key", meta.getPrimaryKeys(null, "my", "labels"), "COLUMN_NAME", "KEY_SEQ");
    print("row id", meta.getBestRowIdentifier(null, "pg", "kinds", 0, false), "COLUMN_NAME");
    print("imported", meta.getImportedKeys(null, "pg", "parts"), "PKTABLE_NAME", "FKCOLUMN_NAME", "DELETE_RULE");
    print("exported", meta.getExportedKeys(null, "pg", "kinds"), "FKTABLE_NAME", "FK_NAME");
    print("index", meta.getIndexInfo(null, "pg", "parts", false, true), "INDEX_NAME", "COLUMN_NAME", "NON_UNIQUE");
    System.out.println(meta.getTypeInfo().next() + " " + meta.getCatalogs().next() + " " + meta.getSQLKeywords().contains("ilike"));
    System.out.println(meta.getDatabaseMajorVersion() + " " + meta.getMaxColumnNameLength() + " " + meta.getDefaultTransactionIsolation());
    meta.getTablePrivileges(null, "pg", "kinds").close();
    meta.getColumnPrivileges(null, "pg", "kinds", "%").close();
  }

  // The driver turns to binary values on a statement's sixth run.
  static void readEveryType(Connection connection) throws SQLException {
    PreparedStatement query = connection.prepareStatement(
        "SELECT k.*, l.label FROM pg.kinds k JOIN my.labels l USING (id) WHERE id <= ? AND label <> ? AND ? < now() ORDER BY id");
    for (int run = 0; run < 7; run++) {
      query.setLong(1, 2);
      query.setString(2, "é");
      query.setTimestamp(3, Timestamp.valueOf("2001-02-03 04:05:06"));
      ResultSet rows = query.executeQuery();
      ResultSetMetaData shape = rows.getMetaData();
      while (rows.next()) {
        for (int i = 1; i <= shape.getColumnCount(); i++) {
          Object value = rows.getObject(i);
          System.out.println(shape.getTableName(i) + " " + shape.getColumnTypeName(i) + " " + shape.isNullable(i) + " "
              + (value instanceof byte[] bytes ? Arrays.toString(bytes) : value));
        }
      }
    }
  }

  static void fetchInPieces(Connection connection) throws SQLException {
    connection.setAutoCommit(false);
    Statement statement = connection.createStatement();
    statement.setFetchSize(100);
    ResultSet rows = statement.executeQuery("SELECT p.id, label FROM pg.parts p JOIN my.labels l ON l.id = p.kind");
    long sum = 0;
    while (rows.next()) {
      if (rows.getRow() == 150) print("meanwhile", connection.getMetaData().getSchemas(null, "my"), "TABLE_SCHEM");
      sum += rows.getInt(1);
    }
    System.out.println(sum);
    connection.setAutoCommit(true);
  }

  static void fail(Statement statement, String sql) {
    try {
      statement.execute(sql);
    } catch (SQLException error) {
      System.out.println(error.getSQLState());
    }
  }

  public static void main(String[] arguments) throws Exception {
    try (Connection connection = DriverManager.getConnection(arguments[0], arguments[1], arguments[2])) {
      browse(connection.getMetaData());
      readEveryType(connection);
      fetchInPieces(connection);
      Statement statement = connection.createStatement();
      fail(statement, "SELECT nothing FROM pg.kinds");
      statement.setQueryTimeout(1);
      fail(statement, arguments[3]);
      System.out.println(connection.isValid(5));
    }
  }
}
