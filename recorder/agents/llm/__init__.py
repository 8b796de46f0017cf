"""An optional language model. It only proposes: everything it returns is checked before it is used."""
