export interface Book {
  id: number;
  title: string;
  author: string;
  addedAt: string;
}

const books: Book[] = [
  { id: 1, title: "Middlemarch", author: "George Eliot", addedAt: "2025-03-02T09:00:00.000Z" },
  { id: 2, title: "Silas Marner", author: "George Eliot", addedAt: "2025-06-14T18:30:00.000Z" },
];

export function add(title: string, author: string): Book {
  if (books.some((book) => book.title === title)) {
    throw new Error(`"${title}" is already on the shelf`);
  }
  const book = { id: books.length + 1, title, author, addedAt: new Date().toISOString() };
  books.push(book);
  return book;
}

export function find(id: number): Book | undefined {
  return books.find((book) => book.id === id);
}

export function search(query: string): Book[] {
  const wanted = query.toLowerCase();
  return books.filter((book) => `${book.title} ${book.author}`.toLowerCase().includes(wanted));
}
