<container xmlns="https://openstax.org/namespaces/book-container" version="1">
  <book slug="thinking-with-a-pencil" href="../collections/thinking-with-a-pencil.collection.xml"/>
</container>
