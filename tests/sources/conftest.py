import pytest

import sources

NAMESPACES = 'xmlns="http://cnx.rice.edu/cnxml" xmlns:m="http://www.w3.org/1998/Math/MathML"'


class Shelf:
    """Writes a small repository in OpenStax's format, and reads it back."""

    def __init__(self, folder):
        self.folder = folder
        self.hrefs = {}

    def write(self, path, content):
        file = self.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def module(self, name, content="", title="Levers", prolog=""):
        body = f"<title>{title}</title><content>{content}</content>"
        text = f"{prolog}<document {NAMESPACES}>{body}</document>"
        return self.write(f"modules/{name}/index.cnxml", text)

    def book(self, slug="sums", chapters=None, licence="by/4.0", href=None):
        content = "".join(
            f"<subcollection><md:title>{title}</md:title><content>"
            + "".join(f'<module document="{module}"/>' for module in modules)
            + "</content></subcollection>"
            for title, modules in (chapters or {"Counting": ["m1"]}).items()
        )
        terms = f'<md:license url="http://creativecommons.org/licenses/{licence}/"/>'
        self.write(
            f"collections/{slug}.collection.xml",
            '<collection xmlns="http://cnx.rice.edu/collxml" xmlns:md="http://cnx.rice.edu/mdml">'
            f"<metadata><md:title>{slug.title()}</md:title>{terms if licence else ''}</metadata>"
            f"<content><subcollection><md:title>Unit</md:title><content>{content}</content>"
            "</subcollection></content></collection>",
        )
        self.hrefs[slug] = href or f"../collections/{slug}.collection.xml"
        entries = "".join(f'<book slug="{s}" href="{h}"/>' for s, h in self.hrefs.items())
        self.write("META-INF/books.xml", f"<container>{entries}</container>")

    def read(self, **settings):
        location = str(self.folder)
        chosen = sources.SourceSettings(kind="openstax", location=location, **settings)
        return list(sources.read(chosen))

    def documents(self, content):
        self.module("m1", content)
        self.book()
        return self.read()

    def example(self, problem="<para>Find it.</para>", solution="<para>It is 4.</para>", before=""):
        return self.documents(before + self.markup(problem, solution))[-1]

    @staticmethod
    def markup(problem="<para>Find it.</para>", solution="<para>It is 4.</para>", name="e"):
        exercise = f"<problem>{problem}</problem><solution>{solution}</solution>"
        return f'<example id="{name}"><exercise>{exercise}</exercise></example>'


@pytest.fixture(scope="session")
def new_shelf():
    return Shelf


@pytest.fixture
def shelf(tmp_path):
    return Shelf(tmp_path / "book")
