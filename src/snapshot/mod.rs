//! What a server offers and answers, saved and compared.
