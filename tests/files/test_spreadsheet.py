from lesionkit.files.spreadsheet import with_columns


def test_a_users_header_never_reads_as_one_of_ours():
    columns = {"mm per pixel": "1", "Status": "2", "table status": "3", "age": "4"}
    row = with_columns({"mm_per_pixel": 0.5, "status": "ok"}, columns)
    assert list(row)[2:] == ["table_mm per pixel", "table_table_Status", "table status", "age"]
    assert list(row.values()) == [0.5, "ok", "1", "2", "3", "4"]
