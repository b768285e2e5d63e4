"""Each snippet of the guide does what the guide says."""

from tests.docs.pages import fragments

SOURCE = """
int db_open(const char *, void **), is_name(const char *); unsigned sleep(unsigned);
void db_close(void *), db_query(void *, const char *), db_update(void *), append(char *, char *);
char *form_field(void), *quote(char *); void *db_find(void);
void f(char *text) {
  void *db, *row = db_find();
  if (db_open("a", &db)) return;  // warning: 'db_open' is still held at the return at line 9
  append(text, form_field());
  db_query(db, quote(text));
  if (is_name(text)) return;
  db_query(db, text);  // warning: data from 'form_field' reaches 'db_query'
  sleep(1);  // warning: 'sleep' is called while
  db_close(db);
  if (row) db_update(row);
  db_update(row);  // warning: the row may be missing
}
"""


def test_the_snippets_work_together(work):
    work.verify(SOURCE, work.plugin("\n".join(fragments("docs/guides/path-checkers.md"))))
