"""Gives the command an input past each limit of docs/limits.md, under a cap on memory and time.

Each has to end with exit code 2 and the limit's message. The web app's limits are tried by its own tests.

python benchmarks/past_limits.py [WORD...]    only the cases with one of these words in their names
"""

import bz2
import gzip
import lzma
import os
import re
import resource
import socket
import subprocess
import sys
import tempfile
import zipfile
import zlib
from pathlib import Path

from measuring import JAWABU, machine, print_header, print_row

MOST_BYTES, MOST_SECONDS = 3_000_000_000, 30
MB = 1_000_000
PACKERS = {".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lambda content: lzma.compress(content, preset=0)}

MATHS = "eval math --model baseline:random --data {}"
CHOICE = "eval choice --model baseline:random --data {}"
INDEX = "index {} --lang swa --out index"
QUESTIONS = "eval open-qa --model baseline:random --top-k 0 --data {}"
QRELS = "eval retrieval --data questions.csv --model file:run.txt --qrels {}"
PROMPT = "eval math --model baseline:random --data sums.csv --prompt {}"
VECTORS = "eval reading --data reading.csv --model baseline:embedding:{}"
HOSTED = "eval math --data sums.csv --model openai:any --base-url {url} "
SMALL_FILES = {
    "sums.csv": "question,answer\nNgapi?,1\n",
    "questions.csv": "question,answers\nNini?,a\n",
    "reading.csv": "context,question,answers\nMto Nile,Nini?,Nile\n",
    "run.txt": "1 Q0 d 1 1 x\n",
}
HEADER = "question,answer\n"


def text(content):
    return lambda path: path.write_text(content, encoding="utf-8")


def repeated(opening, loop, megabytes, closing=""):
    """Compressed streams may follow each other, so one megabyte is packed only once."""

    def make(path):
        pack, encoding = PACKERS.get(path.suffix, bytes), "cp1252"
        piece = pack((loop * (MB // len(loop))).encode(encoding))
        with path.open("wb") as file:
            file.writelines([pack(opening.encode(encoding)), *[piece] * megabytes, pack(closing.encode(encoding))])

    return make


def sparse(path):
    with path.open("wb") as file:
        file.write(b"Mto Nile " * 10_000)
        file.truncate(501 * MB)


def zipped(member, megabytes):
    def make(path):
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive, archive.open(member, "w") as file:
            for _ in range(megabytes):
                file.write(b" " * MB)

    return make


def layers(path):
    content = b"Mto Nile"
    for _ in range(7):
        content = gzip.compress(content)
    path.write_bytes(content)


def pdf(path):
    packer = zlib.compressobj()
    stream = b"".join([*(packer.compress(b" " * MB) for _ in range(600)), packer.flush()])
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 9 9]/Resources<<>>/Contents 4 0 R>>",
        b"<</Filter/FlateDecode/Length %d>>\nstream\n%s\nendstream" % (len(stream), stream),
    ]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % pair for pair in enumerate(objects, 1))
    path.write_bytes(b"%PDF-1.4\n" + body + b"trailer\n<</Root 1 0 R>>\n%%EOF\n")


def in_child(code):
    """A child starts with its parent's peak of memory, so this process imports nothing large."""
    return lambda path: subprocess.run([sys.executable, "-c", f"path = {str(path)!r}\n{code}"], check=True)


def parquet(column):
    imports = "import numpy as np, pyarrow as pa, pyarrow.parquet as pq"
    return in_child(f"{imports}\npq.write_table(pa.table({{'text': {column}}}), path, store_schema=False)")


def many_files(path):
    path.mkdir()
    for number in range(5_001):
        (path / f"{number}.csv").touch()


def large_manifest(path):
    path.mkdir()
    repeated("", "[", 11)(path / "index.json")


REPEATED_VALUE = parquet("pa.DictionaryArray.from_arrays(np.zeros(1000, 'int32'), [' ' * 20_000_000])")
WIDE_SHEET = in_child(
    "import openpyxl\nbook = openpyxl.Workbook()\n"
    "for row in range(1, 1300): book.active.cell(row, 16_384, 1)\nbook.save(path)"
)
CELLS, WHOLE, EXPANDS = "over 20,000,000 cells", "over 500 MB", "500 times its size"
ROW = "over 100 MB"

CASES = [
    ("a table of 501 MB", "t.csv", sparse, MATHS, WHOLE),
    *((f"a table of 2 GB as {end}", f"t.csv{end}", repeated(HEADER, "a", 2_000), MATHS, WHOLE) for end in PACKERS),
    ("a table of 100 million rows", "t.csv.gz", repeated(HEADER, "a,1\n", 400), MATHS, CELLS),
    ("a row of 400 million cells", "t.csv.gz", repeated(HEADER, ",", 400), MATHS, CELLS),
    ("JSON Lines of 50 million rows", "t.jsonl.gz", repeated("", '{"a":1}\n', 400), MATHS, CELLS),
    ("Parquet of 21 million rows", "t.parquet", parquet("np.zeros(21_000_000, 'int8')"), MATHS, CELLS),
    ("a Parquet table of 20 GB", "t.parquet", REPEATED_VALUE, MATHS, WHOLE),
    ("a workbook of 201 MB", "t.xlsx", zipped("xl/sharedStrings.xml", 201), MATHS, "over 200 MB"),
    ("a sheet of 21 million cells", "t.xlsx", WIDE_SHEET, MATHS, CELLS),
    ("a header on row 51", "t.csv", text("a,b\n" * 50 + SMALL_FILES["sums.csv"]), MATHS, "no column 'question'"),
    ("JSON 33 deep", "t.json", text('{"a":' * 33 + "1" + "}" * 33), MATHS, "32 deep"),
    ("JSON a million deep", "t.json", repeated('{"a":', "[", 1), MATHS, "32 deep"),
    ("a list of 1 MB", "t.tsv", repeated("question\tanswer\tchoices\nq\tA\t[", "1,", 1, "]"), CHOICE, "100,000"),
    ("27 choices", "t.tsv", text(f"question\tanswer\tchoices\nq\tA\t{list(range(27))}"), CHOICE, "2 to 26"),
    ("a gold of 29 digits", "t.csv", text(f"{HEADER}q,{'9' * 29}"), MATHS, "28"),
    ("a question of 1 MB", "q.csv", repeated("question,answers\n", "a", 1, ",b"), QUESTIONS, "20,000 characters"),
    ("100 million questions", "q.txt.gz", repeated("", "a?\n", 300), QUESTIONS, CELLS),
    ("qrels of 21 MB in Windows-1252", "qrels", repeated("", "1 0 dés 1\n", 21), QRELS, "not UTF-8"),
    ("a line of qrels of 400 MB", "qrels.gz", repeated("", "a", 400), QRELS, ROW),
    ("a prompt file of 2 MB", "p.jinja", repeated("{{ question }}", "a", 2), PROMPT, "1,000,000 bytes"),
    (
        "a prompt of 10 GB",
        "p.jinja",
        text("{% for _ in range(99999) %}{{ question * 20000 }}{% endfor %}"),
        PROMPT,
        "2,000,000",
    ),
    ("a line of vectors of 2 GB", "v.vec.gz", repeated("a", " 1", 2_000), VECTORS, "100,000 characters"),
    ("a corpus row of 101 MB", "c.csv.gz", repeated("id,text\n1,", "a", 101, "\n2,b\n"), INDEX, ROW),
    (
        "a quoted corpus row of 400 MB",
        "c.csv.gz",
        repeated('id,text\n1,"', "a" * 999 + "\n", 400, '"\n'),
        INDEX,
        "quote",
    ),
    ("a corpus row of 90 million cells", "c.csv.gz", repeated("id,text\n1,a\n", ",", 90, "a\n"), INDEX, "cells"),
    ("a JSON value of 600 MB", "c.json", repeated('{"text": "', "a", 600, '"}'), INDEX, WHOLE),
    ("an article of 400 MB", "wiki.gz", repeated('<doc id="1">\n', "a" * 999 + "\n", 400), INDEX, ROW),
    ("a wiki page of 400 MB", "w.xml.bz2", repeated("<mediawiki><page><title>", "a", 400), INDEX, ROW),
    ("a document of 501 MB", "d.txt", sparse, INDEX, WHOLE),
    ("a Word file of 51 MB", "d.docx", zipped("word/document.xml", 51), INDEX, "unpacks to over"),
    ("a PDF file of 600 MB", "d.pdf", pdf, INDEX, EXPANDS),
    ("a Parquet corpus of 20 GB of nothing", "c.parquet", REPEATED_VALUE, INDEX, EXPANDS),
    ("a corpus of 2 GB of nothing", "c.jsonl.gz", repeated('{"text": "a"}', " ", 2_000), INDEX, EXPANDS),
    ("a zip file of 600 MB", "c.zip", zipped("c.jsonl", 600), INDEX, EXPANDS),
    ("7 layers of compression", "d.txt.gz", layers, INDEX, "more than 6 times"),
    ("5,001 files to audit", "set", many_files, "audit {}", "5,000 files"),
    ("an index.json of 11 MB", "index", large_manifest, "search {} mto", "over 10 MB"),
    ("--cluster local:257", "", None, MATHS.format("sums.csv") + " --cluster local:257", "1 to 256"),
    ("--concurrency 513", "", None, HOSTED + "--concurrency 513", "512"),
    ("--timeout 86401", "", None, HOSTED + "--timeout 86401", "86,?400"),
    (
        "--hard-negatives 51",
        "",
        None,
        "train retriever --data reading.csv --base hf:. --out m --hard-negatives 51",
        "50",
    ),
]


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (MOST_SECONDS, MOST_SECONDS))


def attempt(name, make, command, url):
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile("w+") as output:
        for small, content in SMALL_FILES.items():
            Path(scratch, small).write_text(content)
        if make:
            make(Path(scratch, name))
        child = subprocess.Popen(
            [JAWABU, *command.format(name, url=url).split()],
            cwd=scratch,
            env=os.environ | {"JAWABU_HOME": scratch, "HF_HUB_OFFLINE": "1"},
            stdout=output,
            stderr=output,
            preexec_fn=capped,
        )
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        return child.returncode, output.read().strip(), usage


def main():
    print(f"{machine()}; at most {MOST_BYTES // MB:,} MB and {MOST_SECONDS} processor seconds\n")
    print_header("input", "processor seconds", "peak MB", "result")
    failures = 0
    with socket.create_server(("127.0.0.1", 0)) as server:  # where a request would go, if one were let through
        for title, name, make, command, message in CASES:
            if sys.argv[1:] and not any(word in title for word in sys.argv[1:]):
                continue
            code, output, usage = attempt(name, make, command, f"http://127.0.0.1:{server.getsockname()[1]}/v1")
            refused = code == 2 and re.search(message, output) and "Traceback" not in output
            failures += not refused
            result = "refused" if refused else f"FAILED with exit code {code}: {output[-200:]!r}"
            print_row(title, f"{usage.ru_utime + usage.ru_stime:.1f}", f"{usage.ru_maxrss / 1000:,.0f}", result)
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
